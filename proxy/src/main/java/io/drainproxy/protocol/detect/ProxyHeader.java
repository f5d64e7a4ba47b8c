package io.drainproxy.protocol.detect;

import io.drainproxy.bytes.Octets;
import io.drainproxy.protocol.Bytes;
import java.net.Inet4Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;

/** The header of the PROXY protocol. Both versions are stepped over, and version 2 is written. */
public final class ProxyHeader {
  public static final int INCOMPLETE = -1;

  private static final byte[] SIGNATURE = Bytes.of("\r\n\r\n\0\r\nQUIT\n");
  private static final byte[] VERSION_1 = Bytes.of("PROXY ");
  private static final int LONGEST_VERSION_1 = 107;
  private static final int FIXED_LENGTH = 16;
  private static final byte VERSION_2_PROXY = 0x21;
  private static final byte TCP_OVER_IPV4 = 0x11;
  private static final byte TCP_OVER_IPV6 = 0x21;

  private ProxyHeader() {}

  /** Returns the length of the header that begins the range, 0 if none does, or INCOMPLETE. */
  public static int length(Octets bytes, int from, int to) {
    if (!Bytes.mayStartWith(bytes, from, to, VERSION_1)) {
      return binaryLength(bytes, from, to);
    }
    int length = Bytes.find(bytes, from, to, '\n') + 1 - from;
    return length > LONGEST_VERSION_1 ? 0 : length > to - from ? INCOMPLETE : length;
  }

  /** The same for version 2 alone, which cannot be mistaken for a request. */
  static int binaryLength(Octets bytes, int from, int to) {
    if (!Bytes.mayStartWith(bytes, from, to, SIGNATURE)) {
      return 0;
    }
    int length = FIXED_LENGTH;
    if (to - from >= length) {
      length += bytes.getUnsignedShort(from + length - Short.BYTES);
    }
    return to - from < length ? INCOMPLETE : length;
  }

  /** Returns the header for a connection from {@code client} that came in at {@code reached}. */
  public static byte[] of(InetSocketAddress client, InetSocketAddress reached) {
    InetAddress source = client.getAddress();
    int length = 2 * (source.getAddress().length + Short.BYTES);
    return ByteBuffer.allocate(FIXED_LENGTH + length)
        .put(SIGNATURE)
        .put(VERSION_2_PROXY)
        .put(source instanceof Inet4Address ? TCP_OVER_IPV4 : TCP_OVER_IPV6)
        .putShort((short) length)
        .put(source.getAddress())
        .put(reached.getAddress().getAddress())
        .putShort((short) client.getPort())
        .putShort((short) reached.getPort())
        .array();
  }
}
