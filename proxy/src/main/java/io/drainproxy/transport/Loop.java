package io.drainproxy.transport;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** One event loop: its clock, its timers and its sockets. Use it from its own thread alone. */
public interface Loop {
  /** Returns nanoseconds from some fixed moment. */
  long now();

  /**
   * Runs the task once. If it fails, that is logged, and the loop goes on. With no delay, any
   * thread may call this.
   */
  void schedule(Runnable task, Duration delay);

  /** Listens on every address, and runs {@code queued} when clients are waiting. */
  Acceptor listen(int port, Runnable queued) throws IOException;

  /**
   * Starts to connect to a TCP or Unix address, with an input buffer that begins at this size if
   * that can be done.
   *
   * @param source where to dial from, if the system's choice will not do; its port may be 0
   * @throws BindException if the source is in use
   */
  Link dial(SocketAddress target, @Nullable InetSocketAddress source, int inputBuffer)
      throws IOException;

  /** Returns a new pipe between this loop's links, or null if it has no such thing. */
  @Nullable Pipe newPipe() throws IOException;
}
