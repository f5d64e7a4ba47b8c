package io.drainproxy.app;

import io.drainproxy.config.AddressRange;
import io.drainproxy.config.Settings;
import java.io.IOException;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Stream;

/** The addresses that the kubelet may call the pod from. */
public final class NodeAddresses {
  /** Istio's ambient mode gives the kubelet's calls one of these addresses. */
  private static final List<InetAddress> AMBIENT =
      List.of(
          InetAddress.ofLiteral("169.254.7.127"),
          InetAddress.ofLiteral("fd16:9254:7127:1337:ffff:ffff:ffff:ffff"));

  private NodeAddresses() {}

  /** Returns the single addresses among the trusted ones and, in a pod, the usual ones. */
  public static List<InetAddress> of(Settings settings) {
    Stream<InetAddress> named =
        settings.trusted().stream()
            .filter(range -> range.equals(AddressRange.of(range.network())))
            .map(AddressRange::network);
    return Stream.concat(named, settings.inPod() ? usual() : Stream.empty()).distinct().toList();
  }

  /** Returns those that need no setting in a pod. */
  public static Stream<InetAddress> usual() {
    return Stream.concat(gateways(Path.of("/proc/net")).stream(), AMBIENT.stream());
  }

  /** Returns the default gateways, which is where the kubelet calls from on a bridge network. */
  public static List<InetAddress> gateways(Path procNet) {
    List<InetAddress> gateways = new ArrayList<>();
    for (String[] route : rows(procNet.resolve("route"))) {
      if (route[1].equals("00000000") && route[7].equals("00000000")) {
        int hostOrder = Integer.parseUnsignedInt(route[2], 16);
        byte[] address =
            ByteBuffer.allocate(4).order(ByteOrder.nativeOrder()).putInt(hostOrder).array();
        add(gateways, address);
      }
    }
    for (String[] route : rows(procNet.resolve("ipv6_route"))) {
      if (route[1].equals("00")) {
        add(gateways, HexFormat.of().parseHex(route[4]));
      }
    }
    return gateways;
  }

  private static void add(List<InetAddress> gateways, byte[] bytes) {
    try {
      InetAddress address = InetAddress.getByAddress(bytes);
      if (!address.isAnyLocalAddress()) {
        gateways.add(address);
      }
    } catch (UnknownHostException e) {
      throw new IllegalArgumentException("a gateway of " + bytes.length + " bytes", e);
    }
  }

  private static List<String[]> rows(Path table) {
    try {
      return Files.readAllLines(table).stream().map(line -> line.split("\\s+")).toList();
    } catch (IOException e) {
      return List.of(); // No such address family.
    }
  }
}
