/** The relay outside a drain: fidelity, endings, addresses and start-up. */
package io.drainproxy.it.relay;
