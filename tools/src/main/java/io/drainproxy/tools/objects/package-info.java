/**
 * One tree of Kubernetes objects: workloads, containers and Services as views of YAML, and how they
 * refer to each other. It may use {@code yaml} and the sidecar's settings.
 */
@NullMarked
package io.drainproxy.tools.objects;

import org.jspecify.annotations.NullMarked;
