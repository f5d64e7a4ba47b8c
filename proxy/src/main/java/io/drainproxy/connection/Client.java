package io.drainproxy.connection;

import io.drainproxy.bytes.Octets;
import io.drainproxy.drain.Arrivals;
import io.drainproxy.redirect.Redirected;
import io.netty.util.NetUtil;
import java.net.InetAddress;
import org.jspecify.annotations.Nullable;

/** Who is at the far end of one connection, and through which port they came. */
final class Client {
  final Listener listener;
  final InetAddress address;
  private final @Nullable Redirected redirected;
  private Arrivals.@Nullable Source source;
  private @Nullable String addressText;
  private boolean probeByHello;

  Client(Listener listener, InetAddress address, @Nullable Redirected redirected) {
    this.listener = listener;
    this.address = address;
    this.redirected = redirected;
  }

  String addressText() {
    if (addressText == null) {
      addressText = NetUtil.toAddressString(address);
    }
    return addressText;
  }

  boolean isKubeletsProbe(Octets bytes, int from, int to, long now) {
    return redirected != null && redirected.isProbe(bytes.buffer(), from, to, now);
  }

  /** The kubelet's probe may speak HTTP/2 inside TLS, where only its hello gives it away. */
  void judgeByHello(byte[] hello, long now) {
    probeByHello = isKubeletsProbe(Octets.of(hello), 0, hello.length, now);
  }

  /** Whether the next request is that probe. Only a connection's first can be. */
  boolean takeProbeByHello() {
    boolean probe = probeByHello;
    probeByHello = false;
    return probe;
  }

  void arrived(Arrivals arrivals, long now) {
    if (source == null || source.forgotten()) {
      source = arrivals.source(address);
    }
    arrivals.record(source, now);
  }
}
