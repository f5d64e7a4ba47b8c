/** Puts a sidecar through a pod's life while the JVM records its AOT cache. Uses only the JDK. */
@NullMarked
package io.drainproxy.image;

import org.jspecify.annotations.NullMarked;
