/**
 * Commands that call a running sidecar's admin port. They also run inside its container, so they
 * use nothing of the JDK beyond {@code java.base}.
 */
@NullMarked
package io.drainproxy.tools.remote;

import org.jspecify.annotations.NullMarked;
