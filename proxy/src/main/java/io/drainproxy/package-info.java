/** The entry point, and the wiring of the packages below it. Nothing in those imports this one. */
@NullMarked
package io.drainproxy;

import org.jspecify.annotations.NullMarked;
