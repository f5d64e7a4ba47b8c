/**
 * Brings the traffic for the app's ports to the proxy by rules in the pod's network namespace, and
 * the proxy's back to the app in the client's name. It may use {@code app}, {@code transport},
 * {@code config}, {@code exchange} and {@code log}.
 */
@NullMarked
package io.drainproxy.redirect;

import org.jspecify.annotations.NullMarked;
