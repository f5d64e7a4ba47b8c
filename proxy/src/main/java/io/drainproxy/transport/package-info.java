/**
 * Non-blocking sockets on a Netty event loop, over epoll or NIO. They sit below Netty's channels,
 * whose pipeline and queues a relay does not need. It uses no other package of the project.
 */
@NullMarked
package io.drainproxy.transport;

import org.jspecify.annotations.NullMarked;
