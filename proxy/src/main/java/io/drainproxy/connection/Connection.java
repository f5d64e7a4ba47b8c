package io.drainproxy.connection;

import io.drainproxy.exchange.Account;
import io.drainproxy.exchange.CloseReason;
import io.drainproxy.exchange.Result;
import io.drainproxy.log.Faults;
import io.drainproxy.protocol.Side;
import io.drainproxy.protocol.Urgency;
import io.drainproxy.transport.Link;
import org.jspecify.annotations.Nullable;

/**
 * A client's socket and the app's. Every event runs through {@link #handle}: bytes are moved, and
 * then {@link #proceed} takes whatever step the {@link Lifecycle} is due.
 */
final class Connection {
  /** What the loop has to say. */
  private enum Event {
    CLIENT_READABLE,
    APP_READABLE,
    /** A socket takes output again, or something has been asked of the conversation. */
    OTHER
  }

  final Client who;
  final Lifecycle lifecycle = new Lifecycle();
  final Account account;
  final Peer client;
  final Peer app;
  final Delivery delivery;
  final Conversation conversation;
  final Timers timers;
  final MemoryShare memory;
  final Dialer dialer;
  final Flow requests;
  final Flow responses;
  @Nullable TlsSteps tls;
  private final Connections all;
  private boolean clientCloseSeen;
  private boolean forwarding = true;

  Connection(Connections all, Client who, Dialer dialer) {
    this.all = all;
    this.who = who;
    this.dialer = dialer;
    this.account = all.ledger.open(who.listener.mapping.listen(), who.address);
    this.client = new Peer(Side.CLIENT, all.buffers, new Events(Event.CLIENT_READABLE), null);
    this.app = new Peer(Side.APP, all.buffers, new Events(Event.APP_READABLE), dialer);
    this.delivery = new Delivery(all, account, client);
    this.conversation =
        new Conversation(all, who, lifecycle, account, delivery, app.outbox, client.outbox);
    this.requests = new Flow(conversation, all.buffers, client, app);
    this.responses = new Flow(conversation, all.buffers, app, client);
    this.timers = new Timers(all.now());
    this.memory = new MemoryShare(all.memory);
  }

  /** Starts to relay; {@code greeting} goes to the app first. */
  void start(Link link, byte @Nullable [] greeting, Urgency urgency) {
    act(
        () -> {
          client.attach(link);
          if (who.listener.tls != null) {
            tls = new TlsSteps(this, greeting);
            tls.start(who.listener.tls, link);
          }
          conversation.urge(urgency);
          if (greeting != null) {
            app.outbox.inject(greeting);
          }
          app.dial(null);
          requests.start(who.listener.socketBuffer());
          responses.start(who.listener.socketBuffer());
          requests.pump();
        });
    all.memory.enforce();
  }

  private final class Events implements Link.Handler {
    private final Event whenReadable;

    Events(Event whenReadable) {
      this.whenReadable = whenReadable;
    }

    @Override
    public void ready(boolean readable) {
      handle(readable ? whenReadable : Event.OTHER, null);
      all.memory.enforce();
    }

    /** What the app sent before it broke is still to be read, and the client is owed it. */
    @Override
    public void broken() {
      Peer peer = whenReadable == Event.CLIENT_READABLE ? client : app;
      if (peer == client || peer.inputEnded()) {
        act(peer::broke);
      }
    }
  }

  /** Does something to the connection from outside an event, with all that follows from it. */
  void act(Runnable action) {
    handle(Event.OTHER, action);
  }

  /** Reads whatever the client has sent by now. */
  void readClient() {
    handle(Event.CLIENT_READABLE, null);
  }

  private void handle(Event event, @Nullable Runnable action) {
    if (lifecycle.stage() == Lifecycle.Stage.CLOSED) {
      return;
    }
    try {
      all.readClock();
      if (action != null) {
        action.run();
      }
      app.flush();
      client.flush();
      if (event == Event.CLIENT_READABLE) {
        requests.pump();
      } else if (event == Event.APP_READABLE) {
        readApp();
      }
      if (tls != null) {
        tls.step();
      }
      proceed();
    } catch (RuntimeException e) {
      Faults.handle(e);
      resetNow(CloseReason.INTERNAL_ERROR);
      end();
    }
  }

  /** A last response is read together with the close behind it, and both are sent in one packet. */
  private void readApp() {
    Link from = app.link();
    Link to = client.link();
    if (from == null || to == null || !from.ending()) {
      responses.pump();
      return;
    }
    to.holdForEnd(true);
    responses.pump();
    responses.pump();
    if (!app.inputEnded()) {
      to.holdForEnd(false);
    }
  }

  private void proceed() {
    requests.offerHeld();
    responses.offerHeld();
    app.flush();
    if (dialer.failed()) {
      conversation.appUnreachable();
    }
    client.flush();
    timers.moved(client.moved(), all.now());
    noticeEnds();
    switch (lifecycle.stage()) {
      case RELAYING -> passOnHalfCloses();
      case CLOSING -> closeInOrder();
      case RESETTING -> resetOnceDelivered();
      case CLOSED -> throw new IllegalStateException("a closed connection has no step to take");
    }
    if (!lifecycle.relaying() && client.closed() && app.closed()) {
      end();
    } else {
      awaitNextEvent();
    }
  }

  private void noticeEnds() {
    if (client.endedInOrder() && !clientCloseSeen) {
      clientCloseSeen = true;
      delivery.clientClosed();
    }
    if (!lifecycle.relaying()) {
      return;
    }
    if (client.failed() && (client.inputEnded() || !requests.wantsInput())) {
      conversation.close(CloseReason.CLIENT_RESET);
    } else if (app.failed() && app.inputEnded()) {
      conversation.close(CloseReason.APP_RESET);
    } else if (requests.ended() && responses.ended()) {
      // An app that closed first may have thrown the client's last bytes away.
      boolean refused = app.outputSettled() && app.failed();
      conversation.close(refused ? CloseReason.APP_RESET : CloseReason.APP_CLOSED);
    } else if (requests.ended() && dialer.failed()) {
      conversation.close(CloseReason.BAD_GATEWAY);
    }
  }

  /** Whether a request may be on its way, inside TLS that cannot be read yet. */
  boolean hidesRequest() {
    return tls != null && tls.hidesRequest();
  }

  boolean written() {
    return client.outbox.isEmpty() && app.outbox.isEmpty();
  }

  private void passOnHalfCloses() {
    if (requests.ended()) {
      app.endOutput();
    }
    if (responses.ended()) {
      client.endOutput();
    }
  }

  /** A socket is closed only once its input has ended: unread input would destroy unsent output. */
  private void closeInOrder() {
    requests.offerHeld(); // Requests that were waiting their turn have now been missed.
    if (app.inputEnded() && app.outbox.isEmpty()) {
      app.close();
    } else {
      app.endOutput();
    }
    if (client.inputEnded() && client.outputSettled()) {
      closeClient();
    } else {
      client.endOutput();
    }
  }

  /** A reset drops what has not been delivered, such as the app's last response. */
  private void resetOnceDelivered() {
    app.resetOnClose();
    app.close();
    client.resetOnClose();
    if (client.outputSettled()) {
      requests.offerHeld();
      if (!client.failed()) {
        requests.pump(); // A request that has come by now is lost, and should be counted.
      }
      closeClient();
    }
  }

  /** Resets both peers at once. The next step then ends the connection. */
  void resetNow(CloseReason reason) {
    conversation.close(reason);
    app.resetOnClose();
    app.close();
    client.resetOnClose();
    closeClient();
  }

  /** Closes both sockets in order, and leaves to the kernel what it has still to send. */
  void closeNow() {
    conversation.close(CloseReason.APP_CLOSED);
    if (lifecycle.stage() == Lifecycle.Stage.CLOSING) {
      delivery.closingInOrder();
    }
    app.close();
    closeClient();
  }

  /** Anything still unanswered here began after relaying had stopped. */
  void closeClient() {
    delivery.giveUp();
    account.endUnanswered(Result.MISSED, all.now());
    client.close();
  }

  private void awaitNextEvent() {
    boolean hidden = tls != null && tls.account();
    client.want(requests.wantsInput());
    app.want(responses.wantsInput());
    if (all.draining() && client.outbox.isEmpty()) {
      delivery.check();
    }
    boolean relaying = lifecycle.relaying();
    if (!relaying && (written() || lifecycle.stage() == Lifecycle.Stage.RESETTING)) {
      stopForwarding();
    }
    if (relaying && conversation.protocol().endsByClose()) {
      client.resetIfProxyDies();
      app.resetIfProxyDies();
    }
    if (responses.ended()) {
      all.setLeftByApp(this, relaying && written() && conversation.protocol().idle());
    }
    boolean readingHead = relaying && conversation.protocol().unfinishedHead() != null;
    timers.head(readingHead, conversation.requests(), all.now());
    if (!relaying || readingHead || hidden || dialer.failed() || requests.endWaits()) {
      all.applyTimeLimitsSoon(this);
    }
    memory.state(this);
    all.changed();
  }

  /** Whether bytes may still pass between the peers. */
  boolean forwarding() {
    return forwarding;
  }

  private void stopForwarding() {
    if (forwarding) {
      forwarding = false;
      timers.linger(all.now());
      all.stoppedForwarding();
    }
  }

  private void end() {
    lifecycle.closed();
    if (tls != null) {
      tls.endOpening();
    }
    dialer.close();
    requests.close();
    responses.close();
    memory.release();
    stopForwarding();
    account.endUnanswered(Result.MISSED, all.now());
    account.close();
    all.remove(this);
  }
}
