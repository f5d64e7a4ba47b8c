/** A pod in network namespaces of the test's own, run from its manifest as a kubelet would. */
package io.drainproxy.it.pod;
