/**
 * Workloads, containers and Services as views of a YAML tree, and how they refer to each other. It
 * may use {@code yaml} and the sidecar's settings.
 */
@NullMarked
package io.drainproxy.tools.manifest.model;

import org.jspecify.annotations.NullMarked;
