package io.drainproxy.relay;

import io.drainproxy.transport.KernelPipe;
import io.drainproxy.transport.Link;
import io.drainproxy.wire.Conversation;
import io.drainproxy.wire.Conversation.State;
import io.drainproxy.wire.Kind;
import io.drainproxy.wire.Pending;
import io.drainproxy.wire.Refusal;
import io.drainproxy.wire.Side;
import io.drainproxy.wire.Urgency;
import java.io.IOException;
import java.net.ConnectException;
import java.time.Duration;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A client's socket and the app's, on one event loop. Every event ends in {@link #settle}, which is
 * the only place where sockets are closed in order and the connection is given back.
 */
final class Connection {
  private static final Logger LOG = LoggerFactory.getLogger(Connection.class);
  private static final int MOST_READS_PER_TURN = 8;

  private static final long STALE_HEAD = Duration.ofSeconds(1).toNanos();

  final Caller caller;

  private final Connections all;
  private final Conversation conversation;
  private final Dialer dialer;
  private final Peer client;
  private final Peer app;
  private final Flow requests;
  private final Flow responses;

  private final Timers timers;
  private boolean forwarding = true;

  Connection(Connections all, Caller caller, Dialer dialer) {
    this.all = all;
    this.caller = caller;
    this.dialer = dialer;
    this.client = new Peer(this, Side.CLIENT, all.buffers);
    this.app = new Peer(this, Side.APP, all.buffers);
    boolean opaque = caller.port.mapping.opaque();
    this.conversation = new Conversation(all.rules, opaque, caller, app.outbox, client.outbox);
    this.requests = new Flow(this, conversation, all.buffers, client, app);
    this.responses = new Flow(this, conversation, all.buffers, app, client);
    this.timers = new Timers(caller.now());
  }

  /** Starts to relay; {@code greeting} goes to the app first. */
  void start(Link link, byte @Nullable [] greeting, Urgency urgency) {
    client.attach(link);
    conversation.urge(urgency);
    if (greeting != null) {
      app.outbox.inject(greeting);
    }
    dial(null);
    ready(client, true);
  }

  private void dial(@Nullable IOException lastFailure) {
    Link link = dialer.next(lastFailure);
    if (link == null) {
      app.close();
      conversation.appUnreachable();
    } else {
      app.attach(link);
    }
  }

  void ready(Peer peer, boolean readable) {
    try {
      caller.touch();
      flush(peer);
      if (readable && peer == app && app.ending()) {
        pumpToEnd();
      } else if (readable) {
        pump(peer == client ? requests : responses);
      }
      settle();
    } catch (RuntimeException e) {
      LOG.error("resetting a connection after an internal error", e);
      reset();
    }
  }

  /** Reads a last response together with the close behind it, and sends both in one packet. */
  private void pumpToEnd() {
    client.holdForEnd(true);
    pump(responses);
    pump(responses);
    if (!app.inputEnded()) {
      client.holdForEnd(false);
    }
  }

  private void pump(Flow flow) {
    try {
      for (int turn = 0; turn < MOST_READS_PER_TURN && flow.pump() > 0; turn++) {
        if (flow == requests) {
          timers.active(caller.now());
        } else {
          dialer.connected();
        }
        if (!flow.bulk()) {
          return;
        }
      }
    } catch (ConnectException e) {
      dial(e);
    }
  }

  void flush(Peer peer) {
    try {
      if (peer.flush() > 0 && peer == client) {
        timers.active(caller.now());
      }
    } catch (ConnectException e) {
      dial(e);
      flush(peer);
    }
  }

  @Nullable KernelPipe takePipe() {
    return all.takePipe();
  }

  /** Writes what is due, passes on any close, and asks for the events that are needed next. */
  private void settle() {
    requests.offerHeld();
    responses.offerHeld();
    flush(app);
    flush(client);
    if (client.gone(requests.wantsInput()) || app.gone(true) || hoardsPort()) {
      conversation.abort();
    } else if (client.inputEnded() && app.inputEnded()) {
      conversation.finish();
    }
    passOnClose();
    if (client.closed() && app.closed()) {
      end();
      return;
    }
    client.want(requests.wantsInput());
    app.want(responses.wantsInput());
    boolean open = conversation.state() == State.OPEN;
    if (!open && written()) {
      stopForwarding();
    }
    timers.head(conversation.readingHead(), caller.requests(), caller.now());
    if (!open || conversation.readingHead() || dialer.failed()) {
      all.watch(this);
    }
  }

  private void passOnClose() {
    State state = conversation.state();
    if (state == State.ABORTED) {
      app.reset();
      // A reset drops what has not been delivered, such as the app's last response.
      client.resetOnceDelivered();
      timers.linger(caller.now());
      return;
    }
    if (state == State.FINISHED || client.inputEnded()) {
      app.endOutput(false);
    }
    if (state == State.FINISHED || app.inputEnded()) {
      client.endOutput(all.draining);
    }
  }

  private boolean written() {
    return client.outbox.isEmpty() && app.outbox.isEmpty();
  }

  /** Whether to reset an idle app connection, because closing it would tie up its port. */
  private boolean hoardsPort() {
    return client.inputEnded()
        && !app.inputEnded()
        && conversation.state() == State.OPEN
        && conversation.inFlight() == 0
        && written()
        && dialer.shortOfPorts(caller.now());
  }

  /** Applies the time limits. */
  void tick(long now) {
    if (conversation.state() != State.OPEN) {
      if (timers.lingeredToLimit(now) || (timers.lingeredInSilence(now) && client.delivered())) {
        app.close();
        client.close();
      }
    } else if (dialer.failed() && timers.waitedForProtocol(now)) {
      conversation.abort();
    } else if (timers.headAge(now) > all.headTimeout) {
      conversation.release(Side.CLIENT, Refusal.HEAD_TIMEOUT);
    } else if (timers.headAge(now) > STALE_HEAD) {
      requests.yieldMemory(true);
    }
    ready(client, false);
  }

  void urge(Urgency urgency) {
    caller.touch();
    if (conversation.urge(urgency)) {
      ready(client, false);
    }
  }

  /**
   * Ends the connection if it is idle. It must have been silent for {@code patience}, since a
   * client that was not told to leave may send again the moment it has its response.
   */
  void closeIfIdle(long now, long patience, long opaquePatience) {
    boolean opaqueTooLong = kind() == Kind.OPAQUE && timers.silence(now) >= opaquePatience;
    if (timers.silence(now) < patience || !(opaqueTooLong || conversation.endsOnSilence())) {
      return;
    }
    ready(client, true); // A request may be waiting unread.
    if (!client.delivered()) {
      timers.active(now);
    }
    if (timers.silence(now) < patience || !written()) {
      return;
    }
    if (opaqueTooLong) {
      conversation.finish();
    } else {
      conversation.silent();
    }
    ready(client, false);
  }

  /** Ends the connection now: visibly if anything is in flight, else cleanly. */
  void cut() {
    if (inFlight() > 0) {
      reset();
    } else if (forwarding) {
      conversation.silent();
      conversation.finish();
      app.outbox.clear();
      ready(client, false);
    }
  }

  private void reset() {
    conversation.abort();
    client.reset();
    app.reset();
    end();
  }

  private void end() {
    conversation.close();
    requests.close();
    responses.close();
    stopForwarding();
    all.remove(this);
  }

  private void stopForwarding() {
    if (forwarding) {
      forwarding = false;
      timers.linger(caller.now());
      all.stoppedForwarding();
    }
  }

  /** Whether the client has got all that was sent, and will send nothing that draws a reset. */
  boolean delivered() {
    return client.delivered() && (client.input() == null || timers.longSilent(System.nanoTime()));
  }

  /** Whether the app still holds its end, or the client is still owed something. */
  boolean served() {
    return inFlight() > 0 || (conversation.state() == State.OPEN && app.input() != null);
  }

  Kind kind() {
    return conversation.kind();
  }

  /** A response is in flight until its last byte is written to the client. */
  int inFlight() {
    return Math.max(conversation.inFlight(), client.outbox.isEmpty() ? 0 : 1);
  }

  void describe(Consumer<Pending> list) {
    conversation.describe(list);
    if (conversation.inFlight() < inFlight()) {
      list.accept(new Pending(kind(), caller.lastArrival()));
    }
  }
}
