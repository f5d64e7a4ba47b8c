/**
 * Finds, watches, asks and stops the app. Whatever blocks runs on worker threads. It may use {@code
 * drain} and {@code config}.
 */
@NullMarked
package io.drainproxy.app;

import org.jspecify.annotations.NullMarked;
