/** The same pod is stopped bare and with the sidecar, which must never make it lose more. */
package io.drainproxy.it.harm;
