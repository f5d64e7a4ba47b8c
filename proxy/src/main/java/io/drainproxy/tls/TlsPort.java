package io.drainproxy.tls;

import io.drainproxy.log.ThrottledLog;
import io.drainproxy.protocol.detect.ClientHello;
import io.drainproxy.transport.Link;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One port that is marked {@code /tls}: whether its connections are read, and why some are not. */
public final class TlsPort {
  private static final Logger LOG = LoggerFactory.getLogger(TlsPort.class);

  final Tls tls;
  private final int number;

  // Two, so that what clients provoke cannot hide what the operator has to mend.
  private final ThrottledLog clientLog = new ThrottledLog();
  private final ThrottledLog unreadLog = new ThrottledLog();
  private boolean reading = true;

  TlsPort(Tls tls, int number) {
    this.tls = tls;
    this.number = number;
  }

  /** Returns the handshakes of a new connection, or null if it is to be relayed as it is. */
  public @Nullable Opening open(Link client, Opening.Host host) {
    return reading && tls.keys.any() ? new Opening(this, client, host) : null;
  }

  /** Whether to begin the handshakes that this hello asks for. */
  boolean admits(ClientHello hello) {
    if (!hello.tls13() && hello.tls12Suites().isEmpty()) {
      relaysUnread("its client offers no TLS 1.2 cipher suite with ECDHE and AES-GCM or ChaCha20");
      return false;
    }
    if (!Context.Group.anyOf(hello.groups())) {
      relaysUnread("its client offers no key exchange with X25519, P-256, P-384 or P-521");
      return false;
    }
    if (!tls.hasRoom()) {
      relaysUnread("TLS has used up its share of memory; raise the container's memory limit");
      return false;
    }
    return reading;
  }

  /** From now on the port's clients shake hands with the app itself. */
  void stopReading(String reason) {
    if (reading) {
      reading = false;
      LOG.warn("port {}: {}, so the port is relayed opaque from now on", number, reason);
    }
  }

  void relaysUnread(String reason) {
    unreadLog.warn("port {}: relaying a TLS connection opaque: {}", number, reason);
  }

  void warn(String problem) {
    clientLog.warn("port {}: {}", number, problem);
  }
}
