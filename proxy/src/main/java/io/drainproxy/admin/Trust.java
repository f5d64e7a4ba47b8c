package io.drainproxy.admin;

import io.drainproxy.config.AddressRange;
import io.netty.util.NetUtil;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;

/** Who may start a drain: the pod itself, its node, and whoever the settings name. */
final class Trust {
  private final List<AddressRange> ranges = new ArrayList<>();

  /**
   * Trusts the configured ranges and the two usual loopback addresses; the rest of 127/8 is where a
   * mesh relays strangers from. In a pod it also trusts the default gateway, which is where the
   * kubelet calls from on a bridge network.
   */
  Trust(List<AddressRange> configured, boolean inPod) {
    ranges.addAll(configured);
    ranges.add(AddressRange.of(InetAddress.ofLiteral("127.0.0.1")));
    ranges.add(AddressRange.of(InetAddress.ofLiteral("::1")));
    if (inPod) {
      gateways(Path.of("/proc/net")).stream().map(AddressRange::of).forEach(ranges::add);
    }
  }

  boolean includes(InetAddress address) {
    return ranges.stream().anyMatch(range -> range.contains(address));
  }

  static List<InetAddress> gateways(Path procNet) {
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
    InetAddress address = InetAddress.ofLiteral(NetUtil.bytesToIpAddress(bytes));
    if (!address.isAnyLocalAddress()) {
      gateways.add(address);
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
