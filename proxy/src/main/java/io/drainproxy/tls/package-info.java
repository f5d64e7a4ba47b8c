/**
 * Ends a client's TLS with the app's own key and opens TLS to the app, as a {@code Link} on each
 * side. It uses {@code transport}, {@code protocol.detect}, {@code bytes}, {@code config} and
 * {@code log}, and is loaded only if a port needs it.
 */
@NullMarked
package io.drainproxy.tls;

import org.jspecify.annotations.NullMarked;
