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

  /** How long a client may take to show its protocol when the app cannot be reached. */
  private static final long UNREACHABLE_WAIT = Duration.ofSeconds(1).toNanos();

  private static final long STALE_HEAD = Duration.ofSeconds(1).toNanos();

  /** A closing socket is kept until it is silent and has got everything, within a limit. */
  private static final long LINGER_SILENCE = Duration.ofSeconds(2).toNanos();

  private static final long LINGER_LIMIT = Duration.ofSeconds(30).toNanos();

  final Caller caller;

  private final Connections all;
  private final Conversation conversation;
  private final Dialer dialer;
  private final Peer client;
  private final Peer app;
  private final Flow requests;
  private final Flow responses;

  /** When bytes last came from the client or went to it. */
  private long lastActive;

  /** Since when a request head has been arriving, and which request's it is. */
  private long headSince;

  private long headNumber = -1;
  private boolean forwarding = true;
  private long lingeringSince;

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
    this.lastActive = caller.now();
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
      if (readable) {
        pump(peer == client ? requests : responses);
      }
      settle();
    } catch (RuntimeException e) {
      LOG.error("resetting a connection after an internal error", e);
      reset();
    }
  }

  private void pump(Flow flow) {
    try {
      for (int turn = 0; turn < MOST_READS_PER_TURN && flow.pump() > 0; turn++) {
        if (flow == requests) {
          lastActive = caller.now();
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
        lastActive = caller.now();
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
    if (client.gone() || app.gone() || hoardsPort()) {
      conversation.abort();
    }
    passOnClose();
    if (client.closed() && app.closed()) {
      end();
      return;
    }
    client.want(requests.wantsInput());
    app.want(responses.wantsInput());
    if (conversation.state() != State.OPEN && client.outbox.isEmpty() && app.outbox.isEmpty()) {
      stopForwarding();
    }
    if (conversation.readingHead() && headNumber != caller.requests()) {
      headNumber = caller.requests();
      headSince = caller.now();
    }
    if (timed()) {
      all.watch(this);
    }
  }

  private void passOnClose() {
    State state = conversation.state();
    if (state == State.ABORTED) {
      app.reset();
      // A reset drops what has not been delivered, such as the app's last response.
      if (client.delivered()) {
        client.reset();
      }
      return;
    }
    if (state == State.FINISHED || client.inputEnded()) {
      app.endOutput();
    }
    if (state == State.FINISHED || app.inputEnded()) {
      client.endOutput();
    }
  }

  /** Whether to reset an idle app connection, because closing it would tie up its port. */
  private boolean hoardsPort() {
    return client.inputEnded()
        && conversation.state() == State.OPEN
        && conversation.inFlight() == 0
        && app.outbox.isEmpty()
        && client.outbox.isEmpty()
        && dialer.shortOfPorts(caller.now());
  }

  /** Whether some time limit is running. */
  boolean timed() {
    return conversation.state() != State.OPEN || conversation.readingHead() || dialer.failed();
  }

  /** Applies the time limits. */
  void tick(long now) {
    if (conversation.state() == State.OPEN) {
      if (dialer.failed() && now - caller.connectedAt > UNREACHABLE_WAIT) {
        conversation.abort();
      } else if (conversation.readingHead() && now - headSince > all.headTimeout) {
        conversation.release(Side.CLIENT, Refusal.HEAD_TIMEOUT);
      } else if (conversation.readingHead() && now - headSince > STALE_HEAD) {
        requests.yieldMemory(true);
      }
    } else if (conversation.state() == State.ABORTED && now - lastActive > LINGER_LIMIT) {
      client.reset();
    } else if (!forwarding && lingered(now)) {
      app.close();
      if (conversation.state() == State.FINISHED) {
        client.close();
      } else {
        client.reset();
      }
    }
    ready(client, false);
  }

  private boolean lingered(long now) {
    return now - lingeringSince > LINGER_LIMIT
        || (now - Math.max(lastActive, lingeringSince) > LINGER_SILENCE && client.delivered());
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
    if (conversation.state() != State.OPEN || now - lastActive < patience) {
      return;
    }
    if (conversation.inFlight() == 0) {
      ready(client, true); // A request may be waiting unread.
    }
    long silence = now - lastActive;
    if (silence < patience || !client.outbox.isEmpty() || !app.outbox.isEmpty()) {
      return;
    }
    if (conversation.kind() == Kind.OPAQUE && silence >= opaquePatience) {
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
      lingeringSince = caller.now();
      all.stoppedForwarding();
    }
  }

  /** Whether the client has got all that was sent to it. */
  boolean delivered() {
    return client.delivered();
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
