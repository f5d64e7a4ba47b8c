package io.drainproxy.connection;

import io.drainproxy.exchange.CloseReason;
import io.drainproxy.exchange.Exchange;
import io.drainproxy.exchange.Kind;
import io.drainproxy.tls.Opening;
import io.drainproxy.tls.TlsPort;
import io.drainproxy.transport.Link;
import java.net.ConnectException;
import org.jspecify.annotations.Nullable;

/**
 * What a connection on a TLS port does beyond any other. It lends its sockets to an {@link Opening}
 * and takes links back. A handshake, or a record that has only partly come, may hide a request, so
 * it stands in the ledger as an unfinished head would.
 */
final class TlsSteps implements Opening.Host {
  private final Client who;
  private final Conversation conversation;
  private final Flow requests;
  private final Peer client;
  private final Peer app;
  private final Dialer dialer;
  private final byte @Nullable [] greeting;
  private final Runnable wake;
  private @Nullable Opening opening;
  private Opening.@Nullable Secured links;
  private @Nullable Exchange hidden;
  private long hiddenSince;

  TlsSteps(
      Client who,
      Conversation conversation,
      Flow requests,
      Peer app,
      Dialer dialer,
      byte @Nullable [] greeting,
      Runnable wake) {
    this.who = who;
    this.conversation = conversation;
    this.requests = requests;
    this.client = requests.source();
    this.app = app;
    this.dialer = dialer;
    this.greeting = greeting;
    this.wake = wake;
  }

  void start(TlsPort port, Link socket) {
    opening = port.open(socket, this);
    client.lend(opening != null);
  }

  /** Takes the handshakes as far as they go, and returns whether that has finished them. */
  boolean step() {
    Opening current = opening;
    if (current == null || !conversation.relaying()) {
      return false;
    }
    // An app that is down, or that speaks or closes before it is asked, is not waiting for TLS.
    boolean noHandshake = app.closed() || app.hasSpoken() || app.inputEnded();
    switch (noHandshake ? new Opening.Unread() : current.step()) {
      case null -> {}
      case Opening.Secured secured -> secure(secured, current.firstBytes());
      case Opening.Unread _ -> relayUnread(current.firstBytes());
      case Opening.Failed failed -> {
        noteHidden(current.begun());
        conversation.close(
            failed.clientLeft() ? CloseReason.CLIENT_RESET : CloseReason.CLIENT_MALFORMED);
      }
    }
    return opening == null;
  }

  private void secure(Opening.Secured secured, byte[] hello) {
    links = secured;
    dialer.connected();
    client.attach(secured.client());
    app.attach(secured.app());
    endOpening();
    if (secured.http2()) {
      who.judgeByHello(hello, conversation.now());
    }
  }

  /** An app that has heard the proxy's own hello needs a new connection to hear the client's. */
  private void relayUnread(byte[] firstBytes) {
    boolean used = app.lent() && !app.closed();
    endOpening();
    if (used) {
      dialer.connected();
      app.dial(null);
      if (greeting != null) {
        app.outbox.inject(greeting);
      }
    }
    requests.hold(firstBytes);
  }

  /** Gives the sockets back, whatever has become of the handshakes. */
  void endOpening() {
    if (opening != null) {
      opening.release();
      opening = null;
      client.lend(false);
      app.lend(false);
      noteHidden(false);
    }
  }

  /** Brings the ledger up to date after an event, and returns whether a time limit is running. */
  boolean account() {
    if (!conversation.relaying()) {
      endOpening();
      noteHidden(false);
    } else if (opening != null) {
      noteHidden(opening.begun());
    } else {
      noteHidden(links != null && links.client().midRecord() && conversation.protocol().idle());
    }
    return hidesRequest();
  }

  private void noteHidden(boolean hides) {
    if (hides && hidden == null) {
      hidden = conversation.begin(Kind.REQUEST);
      hiddenSince = conversation.now();
    } else if (!hides && hidden != null) {
      conversation.withdraw(hidden);
      hidden = null;
    }
  }

  boolean hidesRequest() {
    return hidden != null;
  }

  void applyTimeLimit(long limit) {
    if (hidden != null && conversation.now() - hiddenSince > limit) {
      boolean appsFault = opening != null && opening.waitsForApp();
      if (appsFault) {
        who.listener.warn("the app did not finish a TLS handshake in limits.head-timeout");
      }
      conversation.close(appsFault ? CloseReason.APP_UNREACHABLE : CloseReason.CLIENT_MALFORMED);
    }
  }

  /** Returns the bytes in transit that TLS holds. The sessions themselves have their own share. */
  long buffered() {
    if (opening != null) {
      return opening.buffered();
    }
    return links == null ? 0 : links.client().buffered() + links.app().buffered();
  }

  @Override
  public @Nullable Link takeApp() {
    app.lend(app.outbox.isEmpty());
    return app.lent() ? app.link() : null;
  }

  @Override
  public @Nullable Link redial(ConnectException failure) {
    app.dial(failure);
    return app.link();
  }

  @Override
  public void wake() {
    wake.run();
  }
}
