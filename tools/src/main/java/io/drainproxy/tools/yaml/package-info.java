/**
 * YAML and JSON as a tree that can be changed and written back into its original text. It knows
 * nothing of Kubernetes.
 */
@NullMarked
package io.drainproxy.tools.yaml;

import org.jspecify.annotations.NullMarked;
