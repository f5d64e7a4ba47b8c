/** The view through which traffic is read. */
@NullMarked
package io.drainproxy.bytes;

import org.jspecify.annotations.NullMarked;
