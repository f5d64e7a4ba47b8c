/** The command line. It may use the sidecar's settings; the sidecar uses nothing of it. */
@NullMarked
package io.drainproxy.tools;

import org.jspecify.annotations.NullMarked;
