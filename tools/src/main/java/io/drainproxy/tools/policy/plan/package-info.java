/** Decides what a workload is to get, as a pure function of the original and the choices. */
@NullMarked
package io.drainproxy.tools.policy.plan;

import org.jspecify.annotations.NullMarked;
