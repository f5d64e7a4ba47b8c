package io.drainproxy.protocol.opaque;

import io.drainproxy.bytes.Octets;
import io.drainproxy.exchange.CloseReason;
import io.drainproxy.exchange.Exchange;
import io.drainproxy.exchange.Kind;
import io.drainproxy.exchange.Result;
import io.drainproxy.protocol.Host;
import io.drainproxy.protocol.Output;
import io.drainproxy.protocol.Protocol;
import io.drainproxy.protocol.Side;
import io.drainproxy.protocol.Urgency;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** Bytes that cannot be read, such as TLS. The whole connection is one exchange. */
public final class Opaque extends Protocol {
  /** An app closes at once after a goodbye, so one that closes later may have left a request. */
  private static final long GOODBYE = Duration.ofMillis(100).toNanos();

  /** What a TLS client may still send to an app that has closed: a GOAWAY and a close_notify. */
  private static final int TLS_GOODBYE_BYTES = 80;

  private @Nullable Exchange exchange;
  private @Nullable TlsOpening opening;
  private boolean tls;
  private boolean probe;
  private boolean anyBytes;
  private boolean clientHasSpoken;
  private boolean clientSpokeLast;
  private long clientSpokeAt;
  private boolean clientEnded;
  private boolean appEnded;
  private long bytesAfterAppEnded;

  /** Takes the exchange that has begun on the connection, if one has. */
  public Opaque(Host host, @Nullable Exchange exchange) {
    super(host);
    this.exchange = exchange;
    if (exchange != null) {
      exchange.setKind(Kind.OPAQUE);
      exchange.setEndable(false);
    }
  }

  @Override
  public int fromClient(Octets bytes, int from, int to) {
    if (from == to) {
      return to;
    }
    if (!clientHasSpoken) {
      tls = TlsOpening.opens(bytes, from, to);
      opening = tls ? new TlsOpening() : null;
      probe = host.isKubeletsProbe(bytes, from, to);
    }
    return pass(Side.CLIENT, toApp, bytes, from, to);
  }

  @Override
  public int fromApp(Octets bytes, int from, int to) {
    return pass(Side.APP, toClient, bytes, from, to);
  }

  private int pass(Side sender, Output out, Octets bytes, int from, int to) {
    if (opening != null) {
      opening.follow(sender, bytes, from, to);
      opening = opening.over() ? null : opening;
    }
    out.forward(bytes, from, to);
    skipped(sender, to - from);
    return to;
  }

  @Override
  public long bytesToSkip(Side from) {
    return opening == null && (clientHasSpoken || from == Side.APP) ? Long.MAX_VALUE : 0;
  }

  @Override
  public void skipped(Side from, int count) {
    anyBytes = true;
    clientSpokeLast = from == Side.CLIENT;
    if (clientSpokeLast) {
      clientSpokeAt = host.now();
      bytesAfterAppEnded += appEnded ? count : 0;
    }
    if (exchange == null && (!appEnded || !tls || bytesAfterAppEnded > TLS_GOODBYE_BYTES)) {
      exchange = host.begin(Kind.OPAQUE);
      exchange.setProbe(probe);
    }
    if (exchange != null && clientSpokeLast && !clientHasSpoken) {
      exchange.setProbe(probe);
      host.arrived(exchange);
    }
    clientHasSpoken |= clientSpokeLast;
  }

  /** Whether the client has sent something since the app last did. */
  public boolean answerOwed() {
    return opening == null ? clientSpokeLast : opening.asked() || clientSpokeLast;
  }

  @Override
  public boolean endsByClose() {
    return true;
  }

  public boolean looksLikeTls() {
    return tls;
  }

  @Override
  public void clientEnded(Octets rest, int from, int to) {
    fromClient(rest, from, to);
    clientEnded = true;
  }

  /** The client may go on sending, which begins another exchange; a pool may idle for hours. */
  @Override
  public void appEnded(Octets rest, int from, int to) {
    if (from < to) {
      fromApp(rest, from, to);
    }
    appEnded = true;
    if (exchange == null || !anyBytes) {
      return; // What the client has begun to send came after the app's close.
    }
    if (answerOwed() && !clientEnded && host.now() - clientSpokeAt > GOODBYE) {
      host.failed(exchange, Result.UNVERIFIED);
    } else {
      host.answered(exchange, Result.DELIVERED);
    }
    exchange = null;
  }

  @Override
  public void closing(CloseReason reason) {
    boolean byItsEnds =
        reason == CloseReason.APP_CLOSED || (reason == CloseReason.APP_RESET && !answerOwed());
    if (exchange != null && byItsEnds) {
      host.answered(exchange, Result.DELIVERED);
      exchange = null;
    }
  }

  /** A connection that outlived one drain's deadline has to be waited for by the next drain too. */
  @Override
  public void urged() {
    if (exchange != null && !exchange.unanswered() && !host.urged(Urgency.LEAVE_IF_HARMLESS)) {
      exchange = host.begin(Kind.OPAQUE);
    }
  }

  @Override
  public boolean idle() {
    return exchange == null;
  }
}
