package io.drainproxy.admin;

import io.drainproxy.app.NodeAddresses;
import io.drainproxy.config.AddressRange;
import java.net.InetAddress;
import java.util.ArrayList;
import java.util.List;

/** Who may start a drain: the pod itself, its node, and whoever the settings name. */
final class TrustedCallers {
  private final List<AddressRange> ranges = new ArrayList<>();

  /**
   * Trusts the configured ranges and the two usual loopback addresses; the rest of 127/8 is where a
   * mesh relays strangers from. In a pod it also trusts the kubelet's usual addresses.
   */
  TrustedCallers(List<AddressRange> configured, boolean inPod) {
    ranges.addAll(configured);
    ranges.add(AddressRange.of(InetAddress.ofLiteral("127.0.0.1")));
    ranges.add(AddressRange.of(InetAddress.ofLiteral("::1")));
    if (inPod) {
      NodeAddresses.usual().map(AddressRange::of).forEach(ranges::add);
    }
  }

  boolean includes(InetAddress address) {
    return ranges.stream().anyMatch(range -> range.contains(address));
  }
}
