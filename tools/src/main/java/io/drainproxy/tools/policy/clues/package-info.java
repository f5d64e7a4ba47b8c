/**
 * What the objects around a workload tell of how long its clients keep coming, and of how long its
 * node waits. The planner and the rules both read them here.
 */
@NullMarked
package io.drainproxy.tools.policy.clues;

import org.jspecify.annotations.NullMarked;
