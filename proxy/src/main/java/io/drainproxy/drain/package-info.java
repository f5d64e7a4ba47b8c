/**
 * The phases of a drain, when each ends, and its report. It is plain Java on an injected clock and
 * one thread; it uses {@code config}, the names of kinds from {@code wire}, and no socket.
 */
@NullMarked
package io.drainproxy.drain;

import org.jspecify.annotations.NullMarked;
