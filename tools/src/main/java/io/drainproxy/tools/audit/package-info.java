/**
 * The commands {@code audit} and {@code check}, which show the findings of {@code policy.rules}.
 */
@NullMarked
package io.drainproxy.tools.audit;

import org.jspecify.annotations.NullMarked;
