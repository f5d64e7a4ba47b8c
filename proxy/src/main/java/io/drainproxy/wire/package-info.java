/**
 * Follows HTTP/1, HTTP/2, WebSocket and event streams on their original bytes: bytes in, bytes and
 * events out. It uses Netty's buffers, and no socket, clock or meter.
 */
@NullMarked
package io.drainproxy.wire;

import org.jspecify.annotations.NullMarked;
