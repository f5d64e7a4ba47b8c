/** The commands {@code inject} and {@code uninject}: their options and output. */
@NullMarked
package io.drainproxy.tools.inject;

import org.jspecify.annotations.NullMarked;
