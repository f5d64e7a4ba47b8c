/** Writes into a workload what {@code policy} has decided, and takes it out again. */
@NullMarked
package io.drainproxy.tools.patch;

import org.jspecify.annotations.NullMarked;
