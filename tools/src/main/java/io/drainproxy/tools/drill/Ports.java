package io.drainproxy.tools.drill;

import io.drainproxy.config.UserError;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Ports on this host. */
final class Ports {
  private static final int CONNECT_TIMEOUT_MILLIS = 1000;

  private Ports() {}

  /** Returns ports that are free now, all different. */
  static List<Integer> free(int count) {
    if (count == 0) {
      return new ArrayList<>();
    }
    try (ServerSocket held = new ServerSocket(0)) {
      List<Integer> ports = free(count - 1);
      ports.add(held.getLocalPort());
      return ports;
    } catch (IOException e) {
      throw new UserError("cannot find a free port: " + e.getMessage());
    }
  }

  /** Returns the loopback address on which something accepts connections to this port. */
  static Optional<InetSocketAddress> listener(int port) {
    return Stream.of("127.0.0.1", "::1")
        .map(host -> new InetSocketAddress(host, port))
        .filter(Ports::accepts)
        .findFirst();
  }

  private static boolean accepts(InetSocketAddress address) {
    try (Socket socket = new Socket(Proxy.NO_PROXY)) {
      socket.connect(address, CONNECT_TIMEOUT_MILLIS);
      return true;
    } catch (IOException e) {
      return false;
    }
  }
}
