package io.drainproxy.app;

import java.net.InetAddress;
import java.net.NetworkInterface;
import java.net.SocketException;
import java.util.Comparator;
import java.util.List;

/** The pod's own addresses. They are there before its containers start, so they are read once. */
public final class PodAddresses {
  /** Every address but the loopback ones, with the link-local ones last. */
  public static final List<InetAddress> OUTWARD = read();

  private PodAddresses() {}

  public static boolean contains(InetAddress address) {
    return address.isLoopbackAddress() || OUTWARD.contains(address);
  }

  private static List<InetAddress> read() {
    try {
      return NetworkInterface.networkInterfaces()
          .flatMap(NetworkInterface::inetAddresses)
          .filter(address -> !address.isLoopbackAddress())
          .sorted(Comparator.comparing(InetAddress::isLinkLocalAddress))
          .toList();
    } catch (SocketException e) {
      return List.of(); // There is no interface.
    }
  }
}
