/** Adds the sidecar to workloads, and takes it out. It may use {@code model} and {@code yaml}. */
@NullMarked
package io.drainproxy.tools.manifest.inject;

import org.jspecify.annotations.NullMarked;
