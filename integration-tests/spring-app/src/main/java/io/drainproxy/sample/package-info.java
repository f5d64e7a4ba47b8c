/** An ordinary Spring Boot app with each kind of work that a shutdown can lose. */
@NullMarked
package io.drainproxy.sample;

import org.jspecify.annotations.NullMarked;
