package io.drainproxy.redirect;

import io.drainproxy.protocol.detect.ClientHello;
import io.netty.buffer.ByteBuf;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import javax.net.ssl.SSLException;

/**
 * Recognises the probes that {@code settle.ignore} cannot: those with a User-Agent of their own,
 * and those over TLS. Real clients come from the node's address too, and mistaking one could end a
 * drain early, so a probe must also come from the node itself, look like one, and be rare.
 */
final class KubeletProbes {
  private static final int LINUX_TTL = 64;

  /** A container's startup, liveness and readiness probes each come once a second at most. */
  private static final int MOST_IN_A_SECOND = 4;

  private static final long SECOND = Duration.ofSeconds(1).toNanos();

  private final Map<Integer, Deque<Long>> latestByPort = new HashMap<>();

  /** Whether a packet with this TTL began on the node. Some network plugins count one hop. */
  static boolean isNear(int ttl) {
    return ttl == LINUX_TTL || ttl == LINUX_TTL - 1;
  }

  /** Whether to take these first bytes of a connection from the node for a probe. */
  boolean admit(int port, ByteBuf first, long now) {
    if (!isKubeletsRequest(first) && !isHelloWithoutName(first)) {
      return false;
    }
    Deque<Long> latest = latestByPort.computeIfAbsent(port, _ -> new ArrayDeque<>());
    latest.addLast(now);
    return latest.size() <= MOST_IN_A_SECOND || now - latest.removeFirst() >= SECOND;
  }

  /** The kubelet neither keeps a connection nor takes compression, and forwards for nobody. */
  private static boolean isKubeletsRequest(ByteBuf bytes) {
    String head = bytes.toString(StandardCharsets.ISO_8859_1).toLowerCase(Locale.ROOT);
    return head.startsWith("get ")
        && Stream.of(" http/1.1\r\nhost: ", "\r\naccept: ", "\r\nconnection: close\r\n")
            .allMatch(head::contains)
        && Stream.of("\naccept-encoding:", "\nx-forwarded-for:", "\nforwarded:", "\nvia:")
            .noneMatch(head::contains);
  }

  /** The kubelet dials an address, and so names no server; the API server's webhook calls do. */
  private static boolean isHelloWithoutName(ByteBuf bytes) {
    try {
      // A long hello may not be whole yet, but clients put the name before their large key shares.
      ClientHello hello = ClientHello.read(bytes, 0, bytes.writerIndex(), true);
      return hello != null && hello.serverName() == null;
    } catch (SSLException e) {
      return false;
    }
  }
}
