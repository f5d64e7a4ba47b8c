package io.drainproxy.config;

import java.math.BigInteger;
import java.net.InetAddress;

/** An address, or a CIDR range of them. */
public record AddressRange(InetAddress network, int prefixLength) {
  /** Returns the range that holds just this address. */
  public static AddressRange of(InetAddress address) {
    return new AddressRange(address, bits(address));
  }

  static AddressRange parse(String text) {
    String[] parts = text.split("/", 2);
    InetAddress network;
    try {
      network = InetAddress.ofLiteral(parts[0].strip());
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException(
          "expected an IP address or a range such as 10.0.0.0/16", e);
    }
    return parts.length == 1
        ? of(network)
        : new AddressRange(network, Values.integer(parts[1], 0, bits(network), "a prefix length"));
  }

  public boolean contains(InetAddress address) {
    return bits(address) == bits(network) && prefixOf(address).equals(prefixOf(network));
  }

  private BigInteger prefixOf(InetAddress address) {
    return new BigInteger(1, address.getAddress()).shiftRight(bits(address) - prefixLength);
  }

  private static int bits(InetAddress address) {
    return address.getAddress().length * Byte.SIZE;
  }
}
