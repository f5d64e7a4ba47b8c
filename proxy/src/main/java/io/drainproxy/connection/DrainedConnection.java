package io.drainproxy.connection;

import io.drainproxy.drain.Activity;
import io.drainproxy.drain.OpenConnection;
import io.drainproxy.exchange.Account;
import io.drainproxy.exchange.CloseReason;
import io.drainproxy.exchange.Result;
import io.drainproxy.protocol.Protocol;
import io.drainproxy.protocol.Urgency;
import io.drainproxy.protocol.http2.Http2;
import io.drainproxy.protocol.opaque.Opaque;
import java.net.InetAddress;
import java.time.Duration;
import java.util.Optional;

/** A connection as a drain sees it: the facts that its policy asks for, and the orders it gives. */
record DrainedConnection(Connection connection, int serial) implements OpenConnection {
  @Override
  public InetAddress source() {
    return connection.who.address;
  }

  @Override
  public int port() {
    return connection.who.listener.mapping.listen();
  }

  @Override
  public Account account() {
    return connection.account;
  }

  @Override
  public boolean forwarding() {
    return connection.forwarding();
  }

  @Override
  public boolean heldByApp() {
    return connection.lifecycle.relaying()
        && !connection.app.closed()
        && !connection.app.inputEnded();
  }

  @Override
  public boolean multiplexed() {
    return protocol() instanceof Http2;
  }

  @Override
  public Optional<Unreadable> unreadable(long now) {
    if (!connection.lifecycle.relaying() || !(protocol() instanceof Opaque opaque)) {
      return Optional.empty();
    }
    boolean marked = connection.who.listener.mapping.tls(); // The log says why it is not read.
    Activity activity =
        new Activity(
            Duration.ofNanos(connection.timers.silence(now)),
            opaque.answerOwed() || !connection.written() || !connection.client.outputSettled());
    return Optional.of(
        new Unreadable(
            opaque.looksLikeTls() && !marked, Optional.of(activity).filter(_ -> !opaque.idle())));
  }

  @Override
  public boolean idle() {
    return connection.lifecycle.relaying() && protocol().idle() && !connection.hidesRequest();
  }

  @Override
  public boolean silentFor(Duration least, long now) {
    Timers timers = connection.timers;
    if (timers.silence(now) < least.toNanos()) {
      return false;
    }
    connection.readClient();
    if (!connection.client.outputSettled()) {
      timers.active(now);
    }
    return timers.silence(now) >= least.toNanos() && connection.written();
  }

  @Override
  public boolean closedUnawareWithin(Duration recently, long now) {
    Lifecycle lifecycle = connection.lifecycle;
    CloseReason reason = lifecycle.reason();
    return (reason == CloseReason.IDLE || reason == CloseReason.EVENTS_ENDED)
        && !connection.client.inputEnded()
        && !connection.client.closed()
        && now - lifecycle.closingSince() < recently.toNanos();
  }

  @Override
  public boolean outputSettled(long now) {
    Peer client = connection.client;
    return client.outputSettled()
        && (client.inputEnded() || client.closed() || connection.timers.longSilent(now));
  }

  @Override
  public void checkDelivery() {
    if (connection.account.anyAnswered()) {
      connection.act(connection.delivery::check);
    }
  }

  @Override
  public Urgency urgency() {
    return connection.conversation.urgency();
  }

  @Override
  public void urge(Urgency urgency) {
    connection.act(() -> connection.conversation.urge(urgency));
  }

  @Override
  public void endIdle() {
    connection.act(
        () -> {
          if (idle()) {
            protocol().endIdle();
          }
        });
  }

  @Override
  public void close(CloseReason reason) {
    if (reason.resets()) {
      connection.act(() -> connection.resetNow(reason));
    } else {
      connection.act(() -> connection.conversation.close(reason));
    }
  }

  @Override
  public void writeOff(Result unanswered) {
    connection.act(
        () -> {
          connection.delivery.giveUp();
          connection.account.endUnanswered(unanswered, connection.conversation.now());
          if (!connection.client.outbox.isEmpty()) {
            connection.client.resetOnClose(); // Or an exit would make the part look whole.
          }
        });
  }

  private Protocol protocol() {
    return connection.conversation.protocol();
  }
}
