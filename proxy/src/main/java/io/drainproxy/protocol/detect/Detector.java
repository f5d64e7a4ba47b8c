package io.drainproxy.protocol.detect;

import io.drainproxy.bytes.Octets;
import io.drainproxy.exchange.Exchange;
import io.drainproxy.exchange.Kind;
import io.drainproxy.protocol.Host;
import io.drainproxy.protocol.Methods;
import io.drainproxy.protocol.Protocol;
import io.drainproxy.protocol.Refusal;
import io.drainproxy.protocol.Side;
import io.drainproxy.protocol.Signatures;
import org.jspecify.annotations.Nullable;

/**
 * Picks the protocol from the first bytes. Until they look like a request it forwards them as they
 * come, so that no peer waits for it, and leaves them unconsumed for the protocol that it picks.
 */
public final class Detector extends Protocol {
  private static final int LONGEST_GREETING = 1024;

  /** The header of the SETTINGS frame that an HTTP/2 server opens with; its length may vary. */
  private static final byte[] FIRST_SETTINGS = {0, 0, 0, 4, 0, 0, 0, 0, 0};

  private static final int SETTINGS_LENGTH_AT = 2;

  private final FirstLine line;

  /** Whatever the client has begun to send. */
  private @Nullable Exchange exchange;

  public Detector(Host host) {
    super(host);
    // Some servers take a method of any length, and with it a header that could be forged.
    this.line = new FirstLine(host.rules().forwardedFor() ? Integer.MAX_VALUE : Methods.LONGEST);
  }

  @Override
  public int fromClient(Octets bytes, int from, int to) {
    if (from == to) {
      return to;
    }
    if (exchange == null) {
      exchange = host.begin(Kind.REQUEST);
    }
    int prefix = ProxyHeader.binaryLength(bytes, from, to);
    if (prefix != 0) {
      return prefix > 0 ? skipPrefix(bytes, from, prefix) : undecided(bytes, from, to);
    }
    if (Signatures.mayBeHttp2Preface(bytes, from, to)) {
      if (to - from < Signatures.HTTP2_PREFACE_LENGTH) {
        return undecided(bytes, from, to);
      }
      withdraw();
      host.switchTo(Host.Next.HTTP2, null);
      return from;
    }
    return firstLine(bytes, from, to);
  }

  private int firstLine(Octets bytes, int from, int to) {
    FirstLine.Verdict verdict = line.scan(bytes, from, to);
    if (verdict == FirstLine.Verdict.WHOLE) {
      return wholeLine(bytes, from);
    }
    if (verdict == FirstLine.Verdict.NOT_HTTP) {
      host.switchTo(Host.Next.OPAQUE, exchange);
    } else if (line.length() > host.rules().headLimit()) {
      stopHolding(Side.CLIENT, Refusal.HEAD_TOO_LARGE);
    } else {
      undecided(bytes, from, to);
    }
    return from;
  }

  private int wholeLine(Octets bytes, int from) {
    // A doubtful line may be Redis's or a log's; it is refused only where a header could be forged.
    if (host.rules().forwardedFor()
        ? line.namesHttp(bytes, from) || line.isRequestWithoutVersion()
        : line.isRequestLine(bytes, from)) {
      host.switchTo(Host.Next.HTTP1, exchange);
    } else if (ProxyHeader.length(bytes, from, from + line.length() + 1) > 0) {
      return skipPrefix(bytes, from, line.length() + 1);
    } else {
      host.switchTo(Host.Next.OPAQUE, exchange);
    }
    return from;
  }

  /** Passes a PROXY protocol header on, and starts again after it. */
  private int skipPrefix(Octets bytes, int from, int length) {
    toApp.forward(bytes, from, from + length);
    withdraw();
    host.switchTo(Host.Next.DETECTION, null);
    return from + length;
  }

  private void withdraw() {
    if (exchange != null) {
      host.withdraw(exchange);
      exchange = null;
    }
  }

  /** Part of a path is not sent ahead: if the request were refused, an app might run that part. */
  private int undecided(Octets bytes, int from, int to) {
    if (!line.hasPath()) {
      toApp.forwardAhead(bytes, from, to);
    }
    return from;
  }

  /**
   * An HTTP/2 server may send its SETTINGS unasked, and any other app that speaks first is opaque.
   * One that answers what began like a request must not open the way for the rest of that.
   */
  @Override
  public int fromApp(Octets bytes, int from, int to) {
    if (to - from <= LONGEST_GREETING && mayBeFirstSettings(bytes, from, to)) {
      toClient.forwardAhead(bytes, from, to);
    } else {
      host.switchTo(line.isRequestWithoutVersion() ? Host.Next.HTTP1 : Host.Next.OPAQUE, exchange);
    }
    return from;
  }

  private static boolean mayBeFirstSettings(Octets bytes, int from, int to) {
    for (int i = 0; i < Math.min(FIRST_SETTINGS.length, to - from); i++) {
      if (i != SETTINGS_LENGTH_AT && bytes.getByte(from + i) != FIRST_SETTINGS[i]) {
        return false;
      }
    }
    return true;
  }

  /** Half a request line is dropped. Anything else is a whole message, which the app may answer. */
  @Override
  public void clientEnded(Octets rest, int from, int to) {
    if (exchange == null) {
      return;
    }
    boolean request = host.rules().forwardedFor() ? line.hasPath() : line.isRequestWithoutVersion();
    Host.Next next = request ? Host.Next.HTTP1 : Host.Next.OPAQUE;
    host.switchTo(next, exchange).clientEnded(rest, from, to);
  }

  /**
   * An app that half-closes may still be listening, so this too depends on what the client says.
   */
  @Override
  public void appEnded(Octets rest, int from, int to) {
    if (line.hasPath()) {
      super.appEnded(rest, from, to);
    }
  }

  /** Whether the answer is a 502 or a reset depends on what the client goes on to say. */
  @Override
  public void appUnreachable() {}

  @Override
  public boolean idle() {
    return exchange == null;
  }

  @Override
  public @Nullable Exchange unfinishedHead() {
    return exchange;
  }

  /** Where a header could be forged, whatever might yet become a request is refused as one. */
  @Override
  public void stopHolding(Side side, Refusal reason) {
    if (side == Side.CLIENT && (line.isRequestWithoutVersion() || host.rules().forwardedFor())) {
      host.switchTo(Host.Next.HTTP1, exchange).stopHolding(side, reason);
    } else if (side == Side.CLIENT) {
      host.switchTo(Host.Next.OPAQUE, exchange);
    }
  }
}
