/**
 * What a workload needs and what is wrong with it, as data: choices, decisions, findings and
 * remedies. It may use {@code objects}, and changes nothing.
 */
@NullMarked
package io.drainproxy.tools.policy;

import org.jspecify.annotations.NullMarked;
