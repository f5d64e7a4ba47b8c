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
import org.jspecify.annotations.Nullable;

/** Bytes that cannot be read, such as TLS. The whole connection is one exchange. */
public final class Opaque extends Protocol {
  private @Nullable Exchange exchange;
  private @Nullable TlsOpening opening;
  private boolean tls;
  private boolean arrived;
  private boolean clientHasSpoken;
  private boolean clientSpokeLast;
  private boolean clientEnded;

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
      arrive(host.isKubeletsProbe(bytes, from, to));
    }
    return pass(Side.CLIENT, toApp, bytes, from, to);
  }

  /** An app that speaks first also greets the kubelet's {@code tcpSocket} probe. */
  @Override
  public int fromApp(Octets bytes, int from, int to) {
    if (clientHasSpoken || !host.isFromNode()) {
      arrive(false);
    }
    return pass(Side.APP, toClient, bytes, from, to);
  }

  private void arrive(boolean probe) {
    if (!arrived) {
      arrived = true;
      exchange = exchange == null ? host.begin(Kind.OPAQUE) : exchange;
      exchange.setProbe(probe);
      host.arrived(exchange);
    }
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
    return opening == null && (clientHasSpoken || (from == Side.APP && arrived))
        ? Long.MAX_VALUE
        : 0;
  }

  @Override
  public void skipped(Side from, int count) {
    clientSpokeLast = from == Side.CLIENT;
    clientHasSpoken |= clientSpokeLast;
    if (exchange == null) {
      exchange = host.begin(Kind.OPAQUE);
      exchange.setProbe(!arrived);
    }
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
    // With neither, what the client has begun to send came after the app's close.
    if (arrived || (exchange != null && exchange.probe())) {
      endedByApp(true);
    }
  }

  @Override
  public void closing(CloseReason reason) {
    if (reason == CloseReason.APP_CLOSED || reason == CloseReason.APP_RESET) {
      endedByApp(reason == CloseReason.APP_CLOSED || !answerOwed());
    }
  }

  /** An app that closes before its client may have finished, or died. Only a drain doubts it. */
  private void endedByApp(boolean inOrder) {
    if (exchange != null) {
      boolean seen = inOrder && (clientEnded || !host.draining());
      host.answered(exchange, seen ? Result.DELIVERED : Result.UNVERIFIED);
    }
    exchange = null;
  }

  @Override
  public boolean idle() {
    return exchange == null;
  }
}
