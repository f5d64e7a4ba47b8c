/**
 * Reads a cluster, and gathers each controller, its pods and their Events into one entry. It may
 * use {@code objects}, {@code kube} and {@code reports}.
 */
@NullMarked
package io.drainproxy.tools.objects.live;

import org.jspecify.annotations.NullMarked;
