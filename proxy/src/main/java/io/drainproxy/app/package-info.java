/**
 * Finds, watches, asks and stops the app. Whatever blocks runs on worker threads. It may use {@code
 * drain}, {@code transport}, {@code protocol.detect}, {@code config} and {@code log}.
 */
@NullMarked
package io.drainproxy.app;

import org.jspecify.annotations.NullMarked;
