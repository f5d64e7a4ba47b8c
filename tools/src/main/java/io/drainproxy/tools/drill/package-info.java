/**
 * A rehearsal of a pod's termination on real processes, with no cluster. It knows the sidecar only
 * from outside: by its settings, ports and log.
 */
@NullMarked
package io.drainproxy.tools.drill;

import org.jspecify.annotations.NullMarked;
