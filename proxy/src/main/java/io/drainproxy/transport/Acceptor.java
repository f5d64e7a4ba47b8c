package io.drainproxy.transport;

import java.io.IOException;
import java.net.InetSocketAddress;
import org.jspecify.annotations.Nullable;

/** A listening socket. */
public interface Acceptor {
  /** A client's connection, fresh from the queue. */
  record Accepted(Link link, InetSocketAddress client) {}

  /** Returns the next queued connection, if there is one. */
  @Nullable Accepted accept() throws IOException;

  /** Returns how many connections are queued, or 0 if that is not known. */
  default int queued() {
    return 0;
  }

  /** Turns the calls for queued connections on or off. */
  void want(boolean connections);

  /**
   * Has the sockets of later clients begin with an input buffer of this size, if that can be done.
   */
  default void beginInputAt(int bytes) {}

  void close();
}
