/**
 * Shows the relay's and the drain's figures through Micrometer. It may use {@code config}, {@code
 * relay}, {@code drain} and {@code wire}.
 */
@NullMarked
package io.drainproxy.metrics;

import org.jspecify.annotations.NullMarked;
