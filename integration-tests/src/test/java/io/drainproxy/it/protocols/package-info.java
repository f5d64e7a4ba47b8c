/** HTTP/2, WebSocket, event streams and TLS, byte by byte. */
package io.drainproxy.it.protocols;
