/**
 * The commands that read Kubernetes manifests: their options, input and output. The work is done in
 * the packages below.
 */
@NullMarked
package io.drainproxy.tools.manifest;

import org.jspecify.annotations.NullMarked;
