/**
 * The command {@code install}: admission policies that render the patch of {@code inject} in the
 * API server. Their CEL is in this package's resources.
 */
@NullMarked
package io.drainproxy.tools.install;

import org.jspecify.annotations.NullMarked;
