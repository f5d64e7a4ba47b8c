package io.drainproxy.protocol.detect;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.drainproxy.bytes.TlsRecords;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;

/**
 * What a ClientHello asks for (RFC 8446, 4.1.2), which the proxy then asks of the app.
 *
 * @param tls12Suites those of the client's that the proxy will use, in the client's order
 * @param groups the key exchanges that the client offers
 * @param outdated whether the client knows nothing from TLS 1.2 on
 */
public record ClientHello(
    @Nullable String serverName,
    List<String> protocols,
    boolean tls13,
    List<String> tls12Suites,
    List<Integer> groups,
    boolean outdated) {

  private static final int MESSAGE_HEADER = 4;
  private static final int CLIENT_HELLO = 1;
  private static final int RANDOM = 32;
  private static final int SERVER_NAME = 0;
  private static final int SUPPORTED_GROUPS = 10;
  private static final int ALPN = 16;
  private static final int SUPPORTED_VERSIONS = 43;
  private static final int TLS_1_2 = 0x0303;
  private static final int TLS_1_3 = 0x0304;

  /** Each has forward secrecy and authenticated encryption. */
  private static final Map<Integer, String> SUITES =
      Map.of(
          0xc02b, "ECDHE-ECDSA-AES128-GCM-SHA256",
          0xc02c, "ECDHE-ECDSA-AES256-GCM-SHA384",
          0xc02f, "ECDHE-RSA-AES128-GCM-SHA256",
          0xc030, "ECDHE-RSA-AES256-GCM-SHA384",
          0xcca8, "ECDHE-RSA-CHACHA20-POLY1305",
          0xcca9, "ECDHE-ECDSA-CHACHA20-POLY1305");

  /**
   * Reads a hello, which may span records, or returns null if too little of it has come.
   *
   * @param partWillDo whether its first extensions are enough
   * @throws SSLException if these bytes are something else
   */
  public static @Nullable ClientHello read(ByteBuf bytes, int from, int to, boolean partWillDo)
      throws SSLException {
    if (from < to && !TlsRecords.mayBeHandshake(bytes, from, to)) {
      throw new SSLException("not TLS");
    }
    ByteBuf message = Unpooled.wrappedBuffer(new byte[to - from]).clear();
    TlsRecords records = new TlsRecords();
    boolean whole = false;
    int at = from;
    while (!whole && (at = records.nextPayload(bytes, at, to)) != TlsRecords.NONE) {
      if (records.type() != TlsRecords.HANDSHAKE) {
        throw new SSLException("not a handshake record");
      }
      message.writeBytes(bytes, at, Math.min(records.length(), to - at));
      whole =
          message.isReadable(MESSAGE_HEADER)
              && message.isReadable(MESSAGE_HEADER + message.getUnsignedMedium(1));
    }
    try {
      return whole || partWillDo ? parse(message, whole) : null;
    } catch (IndexOutOfBoundsException e) {
      if (whole) {
        throw new SSLException("a malformed hello", e);
      }
      return null;
    }
  }

  private static ClientHello parse(ByteBuf message, boolean whole) throws SSLException {
    if (message.readByte() != CLIENT_HELLO) {
      throw new SSLException("not a hello");
    }
    ByteBuf body =
        message.readSlice(Math.min(message.readUnsignedMedium(), message.readableBytes()));
    List<Integer> versions = List.of(Math.min(body.readUnsignedShort(), TLS_1_2));
    shortVector(body.skipBytes(RANDOM)); // The session id.
    List<String> suites =
        numbers(vector(body)).stream().filter(SUITES::containsKey).map(SUITES::get).toList();
    shortVector(body); // The compression methods.
    String name = null;
    List<Integer> groups = List.of();
    List<String> protocols = List.of();
    ByteBuf all = !whole ? body.skipBytes(Short.BYTES) : body.isReadable() ? vector(body) : body;
    while (all.isReadable()) {
      int type = all.readUnsignedShort();
      if (!whole && type != SERVER_NAME && !hasVector(all)) {
        break;
      }
      ByteBuf extension = vector(all);
      switch (type) {
        case SERVER_NAME -> name = serverName(extension);
        case SUPPORTED_GROUPS -> groups = numbers(vector(extension));
        case ALPN -> protocols = protocols(extension);
        case SUPPORTED_VERSIONS -> versions = numbers(shortVector(extension));
        default -> {}
      }
    }
    boolean tls12 = versions.contains(TLS_1_2);
    boolean tls13 = versions.contains(TLS_1_3);
    return new ClientHello(
        name, protocols, tls13, tls12 ? suites : List.of(), groups, !tls12 && !tls13);
  }

  private static String serverName(ByteBuf extension) throws SSLException {
    String name = vector(vector(extension).skipBytes(1)).toString(ISO_8859_1);
    if (!printable(name)) {
      throw new SSLException("a malformed server name");
    }
    return name;
  }

  /** Leaves out the names that are not text, which are there only to be ignored (RFC 8701). */
  private static List<String> protocols(ByteBuf extension) {
    List<String> names = new ArrayList<>();
    for (ByteBuf list = vector(extension); list.isReadable(); ) {
      names.add(shortVector(list).toString(ISO_8859_1));
    }
    return names.stream().filter(ClientHello::printable).toList();
  }

  private static boolean printable(String text) {
    return !text.isEmpty()
        && text.length() < 256
        && text.chars().allMatch(c -> c > ' ' && c <= '~');
  }

  private static List<Integer> numbers(ByteBuf list) {
    List<Integer> numbers = new ArrayList<>();
    while (list.isReadable()) {
      numbers.add(list.readUnsignedShort());
    }
    return numbers;
  }

  private static boolean hasVector(ByteBuf bytes) {
    return bytes.isReadable(Short.BYTES + bytes.getUnsignedShort(bytes.readerIndex()));
  }

  private static ByteBuf vector(ByteBuf bytes) {
    return bytes.readSlice(bytes.readUnsignedShort());
  }

  private static ByteBuf shortVector(ByteBuf bytes) {
    return bytes.readSlice(bytes.readUnsignedByte());
  }
}
