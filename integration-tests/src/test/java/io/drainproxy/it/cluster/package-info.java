/**
 * Tests of the image, in Docker and on Kubernetes, and their fixtures. They run only when asked
 * for, and send all traffic to pods from inside the cluster, so that any cluster will do.
 */
package io.drainproxy.it.cluster;
