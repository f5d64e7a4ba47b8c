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
  private final Connection connection;
  private final Dialer dialer;
  private final Flow requests;
  private final byte @Nullable [] greeting;
  private @Nullable Opening opening;
  private Opening.@Nullable Secured links;
  private @Nullable Exchange hidden;
  private long hiddenSince;

  TlsSteps(Connection connection, byte @Nullable [] greeting) {
    this.connection = connection;
    this.dialer = connection.dialer;
    this.requests = connection.requests;
    this.greeting = greeting;
  }

  void start(TlsPort port, Link client) {
    opening = port.open(client, this);
    connection.client.lend(opening != null);
  }

  /** Takes the handshakes as far as they go. */
  void step() {
    Opening current = opening;
    if (current == null || !connection.lifecycle.relaying()) {
      return;
    }
    Peer app = connection.app;
    // An app that is down, or that speaks or closes before it is asked, is not waiting for TLS.
    boolean noHandshake = app.closed() || app.hasSpoken() || app.inputEnded();
    switch (noHandshake ? new Opening.Unread() : current.step()) {
      case null -> {}
      case Opening.Secured secured -> secure(secured, current.firstBytes());
      case Opening.Unread _ -> relayUnread(current.firstBytes());
      case Opening.Failed failed -> {
        noteHidden(current.begun());
        connection.conversation.close(
            failed.clientLeft() ? CloseReason.CLIENT_RESET : CloseReason.CLIENT_MALFORMED);
      }
    }
  }

  private void secure(Opening.Secured secured, byte[] hello) {
    links = secured;
    dialer.connected();
    connection.client.attach(secured.client());
    connection.app.attach(secured.app());
    endOpening();
    connection.timers.active(connection.conversation.now());
    if (secured.http2()) {
      connection.who.judgeByHello(hello, connection.conversation.now());
    }
  }

  /** An app that has heard the proxy's own hello needs a new connection to hear the client's. */
  private void relayUnread(byte[] firstBytes) {
    Peer app = connection.app;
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
      connection.client.lend(false);
      connection.app.lend(false);
      noteHidden(false);
    }
  }

  /** Brings the ledger up to date after an event, and returns whether a time limit is running. */
  boolean account() {
    if (!connection.lifecycle.relaying()) {
      endOpening();
      noteHidden(false);
    } else if (opening != null) {
      noteHidden(opening.begun());
    } else {
      noteHidden(
          links != null && links.client().midRecord() && connection.conversation.protocol().idle());
    }
    return hidesRequest();
  }

  private void noteHidden(boolean hides) {
    if (hides && hidden == null) {
      hidden = connection.conversation.begin(Kind.REQUEST);
      hiddenSince = connection.conversation.now();
    } else if (!hides && hidden != null) {
      connection.conversation.withdraw(hidden);
      hidden = null;
    }
  }

  boolean hidesRequest() {
    return hidden != null;
  }

  void applyTimeLimit(long limit) {
    if (hidden != null && connection.conversation.now() - hiddenSince > limit) {
      boolean appsFault = opening != null && opening.waitsForApp();
      if (appsFault) {
        connection.who.listener.warn(
            "the app did not finish a TLS handshake in limits.head-timeout");
      }
      connection.conversation.close(
          appsFault ? CloseReason.APP_UNREACHABLE : CloseReason.CLIENT_MALFORMED);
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
    Peer app = connection.app;
    app.lend(app.outbox.isEmpty());
    return app.lent() ? app.link() : null;
  }

  @Override
  public @Nullable Link redial(ConnectException failure) {
    connection.app.dial(failure);
    return connection.app.link();
  }

  @Override
  public void wake() {
    connection.act(() -> {});
  }
}
