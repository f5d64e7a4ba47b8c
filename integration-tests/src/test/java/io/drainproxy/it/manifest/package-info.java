/** The ways to adopt the sidecar, and the examples that monitor it, on the real programs. */
package io.drainproxy.it.manifest;
