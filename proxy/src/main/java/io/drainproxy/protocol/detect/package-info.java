/** Reads a connection's first bytes: a PROXY header, a ClientHello, and which protocol it is. */
@NullMarked
package io.drainproxy.protocol.detect;

import org.jspecify.annotations.NullMarked;
