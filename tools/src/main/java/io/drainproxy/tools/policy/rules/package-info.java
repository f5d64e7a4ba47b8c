/**
 * Finds what Kubernetes accepts in silence. Each class holds a few rules, and {@code Rules} lists
 * the classes.
 */
@NullMarked
package io.drainproxy.tools.policy.rules;

import org.jspecify.annotations.NullMarked;
