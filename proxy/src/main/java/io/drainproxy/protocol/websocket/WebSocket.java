package io.drainproxy.protocol.websocket;

import io.drainproxy.bytes.Octets;
import io.drainproxy.exchange.CloseReason;
import io.drainproxy.exchange.Exchange;
import io.drainproxy.exchange.Kind;
import io.drainproxy.exchange.Result;
import io.drainproxy.protocol.Host;
import io.drainproxy.protocol.Protocol;
import io.drainproxy.protocol.Urgency;
import org.jspecify.annotations.Nullable;

/**
 * WebSocket (RFC 6455). A drain sends the client Close 1001 between two messages. The client's
 * reply goes on to the app, which takes it for the start of a handshake; the app's reply to that
 * stops here. So each end sends one Close and gets one.
 *
 * <p>No message may follow a Close (section 5.5.1), and a client cannot be asked to pause. So the
 * result waits for the client's Close: a request that crosses the proxy's can get no reply.
 */
public final class WebSocket extends Protocol {
  private static final byte[] GOING_AWAY = {(byte) 0x88, 2, 0x03, (byte) 0xe9};

  /** The same from a client, whose frames carry a mask; a zero key leaves the payload as it is. */
  private static final byte[] MASKED_GOING_AWAY = {
    (byte) 0x88, (byte) 0x82, 0, 0, 0, 0, 0x03, (byte) 0xe9
  };

  private final MessageScanner client = new MessageScanner();
  private final MessageScanner app = new MessageScanner();
  private final Replies replies;

  /** Null once the client has been sent a Close, and it is known whether that cost it a reply. */
  private @Nullable Exchange exchange;

  private boolean closedByProxy;
  private boolean replyMayBeLost;
  private boolean messageMissed;

  /** Whether the app's bytes that are being passed on belong to a reply's last frame. */
  private boolean replying;

  /** Takes the exchange of the request that opened it. */
  public WebSocket(Host host, Exchange exchange) {
    super(host);
    this.exchange = exchange;
    this.replies = new Replies(host.now());
    exchange.setKind(Kind.WEBSOCKET);
    exchange.setEndable(true);
  }

  @Override
  public int fromClient(Octets bytes, int from, int to) {
    int at = from;
    while (host.relaying() || (closedByProxy && !messageMissed && !client.closing())) {
      long before = client.messages();
      int end = client.advance(bytes, at, to);
      if (end == at) {
        return at;
      }
      toApp.forward(bytes, at, end);
      if (client.messages() > before) {
        clientSentMessage();
      }
      at = end;
      if (host.relaying()) {
        urged();
      }
    }
    return to;
  }

  private void clientSentMessage() {
    if (host.relaying()) {
      replies.clientSent(host.now());
      replyMayBeLost |= closedByProxy && replies.owed(host.now());
    } else {
      messageMissed = true;
      host.failed(host.begin(Kind.WEBSOCKET), Result.MISSED);
    }
  }

  @Override
  public int fromApp(Octets bytes, int from, int to) {
    int at = from;
    while (host.relaying()) {
      long before = app.messages();
      int end = app.advance(bytes, at, to);
      if (end == at) {
        return at;
      }
      replying |= app.messages() > before && replies.appSent(host.now());
      if (closedByProxy) {
        replyMayBeLost |= replying;
      } else {
        toClient.forward(bytes, at, end);
        if (app.closed()) {
          conclude();
        }
      }
      at = end;
      urged();
      replying &= !app.betweenMessages();
    }
    return to;
  }

  @Override
  public void urged() {
    if (client.closed() && app.closed() && (closedByProxy || host.urged(Urgency.LEAVE))) {
      host.close(CloseReason.STREAMS_ENDED);
    } else if (closedByProxy) {
      if (client.closing() && !replies.anyUnanswered(host.now())) {
        conclude();
      }
    } else if (exchange != null && mayEnd(exchange.endWanted())) {
      closedByProxy = true;
      replyMayBeLost = replies.owed(host.now()) || !client.betweenMessages();
      toClient.inject(GOING_AWAY);
    }
  }

  /** Gives the result, which holds once the client has the Close that was sent. */
  private void conclude() {
    if (exchange != null) {
      Result byProxy = replyMayBeLost ? Result.UNVERIFIED : Result.ENDED;
      host.answered(exchange, closedByProxy ? byProxy : Result.DELIVERED);
      exchange = null;
    }
  }

  /** A client that is told to close in the middle of sending a message may abandon it. */
  private boolean mayEnd(Exchange.EndWanted wanted) {
    if (wanted == Exchange.EndWanted.NO
        || app.closing()
        || client.closing()
        || !app.betweenMessages()) {
      return false;
    }
    return host.urged(Urgency.LAST_CALL)
        || (client.betweenMessages()
            && (wanted == Exchange.EndWanted.SOON
                ? !replies.worthWaitingFor(host.now())
                : quiet()));
  }

  /**
   * Between a reply and the next request, that request may already be on its way. So a client that
   * keeps asking gets its Close right behind a reply, which is safe however slow the link is.
   */
  private boolean quiet() {
    return !replies.anyUnanswered(host.now()) && (replying || !replies.mayAskSoon(host.now()));
  }

  @Override
  public boolean idle() {
    return (exchange == null || closedByProxy) && (client.closing() || client.betweenMessages());
  }

  /** A client that is not reading never replies, so the app is told in its place. */
  @Override
  public void endIdle() {
    if (closedByProxy && !client.closing()) {
      toApp.inject(MASKED_GOING_AWAY);
    }
    host.close(CloseReason.STREAMS_ENDED);
  }

  @Override
  public void clientEnded(Octets rest, int from, int to) {
    super.clientEnded(rest, from, to);
    if (closedByProxy) {
      conclude();
    }
  }

  @Override
  public void appEnded(Octets rest, int from, int to) {
    super.appEnded(rest, from, closedByProxy ? from : to);
  }

  @Override
  public void closing(CloseReason reason) {
    if (closedByProxy) {
      conclude();
    } else if (exchange != null && client.closing()) {
      host.failed(exchange, Result.CLIENT_LEFT);
      exchange = null;
    }
  }
}
