package io.drainproxy.wire;

import io.netty.buffer.ByteBuf;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * All that passes on one connection. It is fed what each peer sends, writes what each is to get,
 * and knows what is in flight. The output is the input, but for what a drain has to add.
 */
public final class Conversation {
  /** Whether the connection goes on, and if not, how it is to be closed. */
  public enum State {
    OPEN,
    /** Nothing more will be forwarded: close cleanly once the output is out. */
    FINISHED,
    /** Reset both sides, so that nothing cut short looks complete. */
    ABORTED
  }

  private static final int READ_AHEAD = 2048;

  final Rules rules;
  final Observer observer;
  final Output toApp;
  final Output toClient;

  private Protocol protocol;
  private State state = State.OPEN;
  private Urgency urgency = Urgency.NONE;
  private boolean appUnreachable;
  private int borrowed;

  /** The rest of an upload whose request has already switched the connection's protocol. */
  private @Nullable Body upload;

  /** Starts a conversation; an opaque one skips detection. */
  public Conversation(Rules rules, boolean opaque, Observer observer, Sink toApp, Sink toClient) {
    this.rules = rules;
    this.observer = observer;
    this.toApp = new Output(toApp);
    this.toClient = new Output(toClient);
    this.protocol = opaque ? new Opaque(this, false) : new Detector(this);
  }

  /**
   * Scans what a peer sent.
   *
   * @return the index of the first byte not consumed; the caller offers the rest again, with
   *     whatever follows it, and also after bytes from the other peer
   */
  public int read(Side side, ByteBuf bytes, int from, int to) {
    int at = from;
    Protocol reader;
    do {
      reader = protocol;
      if (state != State.OPEN) {
        return to;
      }
      at = side == Side.APP ? reader.fromApp(bytes, at, to) : fromClient(bytes, at, to);
    } while (reader != protocol && at < to);
    if (appUnreachable) {
      appUnreachable();
    }
    return state == State.OPEN ? at : to;
  }

  private int fromClient(ByteBuf bytes, int from, int to) {
    int at = from;
    if (upload != null) {
      at = upload.scan(bytes, from, to);
      toApp.forward(bytes, from, at);
      if (upload.open()) {
        return at;
      }
      upload = null;
    }
    return protocol.fromClient(bytes, at, to);
  }

  /** A peer has closed its sending side, leaving this range unconsumed. */
  public void ended(Side side, ByteBuf rest, int from, int to) {
    if (state != State.OPEN) {
      return;
    }
    if (side == Side.CLIENT) {
      protocol.clientEnded(rest, from, to);
    } else {
      protocol.appEnded(rest, from, to);
    }
  }

  /** Returns how many of a peer's next bytes may be passed on without being scanned. */
  public long unseen(Side from) {
    return state == State.OPEN && upload == null ? protocol.unseen(from) : 0;
  }

  /** Accounts for bytes that were passed on under {@link #unseen}. */
  public void passed(Side from, int count) {
    protocol.passed(from, count);
  }

  /** Whether the client's unconsumed bytes wait for the app, rather than for more of their own. */
  public boolean paused() {
    return protocol.paused();
  }

  /**
   * Whether to stop reading a client that has this many bytes unconsumed. A paused one is read a
   * little further, to notice if it leaves; but not where every request must be given its address.
   */
  public boolean full(int unconsumed) {
    return paused() && (unconsumed >= READ_AHEAD || rules.forwardedFor());
  }

  /** Sets how firmly the connection is asked to end, and returns whether that is a change. */
  public boolean urge(Urgency level) {
    if (level == urgency || state != State.OPEN) {
      return false;
    }
    urgency = level;
    protocol.urged();
    return true;
  }

  /** Whether the conversation could end without loss, if it stays silent. */
  public boolean endsOnSilence() {
    return state == State.OPEN && protocol.endsOnSilence();
  }

  /** Nothing has moved for a while during a drain: ends the conversation if that loses nothing. */
  public void silent() {
    if (endsOnSilence()) {
      protocol.silent();
    }
  }

  /** No connection to the app could be made, so it has read nothing. */
  public void appUnreachable() {
    appUnreachable = true;
    if (state == State.OPEN) {
      protocol.appUnreachable();
    }
  }

  /** Whether part of a request head has come. */
  public boolean readingHead() {
    return state == State.OPEN && protocol.readingHead();
  }

  /** Gives up on a peer's unconsumed bytes: a request is refused, anything else is let through. */
  public void release(Side side, Refusal reason) {
    if (state != State.OPEN) {
      return;
    }
    if (side == Side.CLIENT) {
      protocol.release(reason);
    } else {
      becomeOpaque();
    }
  }

  /** Stops forwarding; the connection is to be closed cleanly. */
  public void finish() {
    if (state == State.OPEN) {
      state = State.FINISHED;
    }
  }

  /** Stops forwarding; the connection is to be reset, unless it had already finished. */
  public void abort() {
    if (state == State.OPEN) {
      state = State.ABORTED;
    }
  }

  /** The connection is gone: gives back what was taken from the shared limits. */
  public void close() {
    finish();
    borrow(-borrowed);
  }

  /** Takes from the shared allowance of streams, or gives back; returns whether it could. */
  boolean borrow(int count) {
    boolean taken = rules.allowance.take(count);
    borrowed += taken ? count : 0;
    return taken;
  }

  public State state() {
    return state;
  }

  /** Returns the kind of what is, or last was, in flight. */
  public Kind kind() {
    return protocol.kind();
  }

  public int inFlight() {
    return state == State.OPEN ? protocol.inFlight() : 0;
  }

  /** Lists what is in flight. */
  public void describe(Consumer<Pending> list) {
    if (state == State.OPEN) {
      protocol.describe(list);
    }
  }

  boolean urged(Urgency step) {
    return urgency.reaches(step);
  }

  boolean open() {
    return state == State.OPEN;
  }

  boolean speaks(Protocol candidate) {
    return protocol == candidate;
  }

  <P extends Protocol> P become(P next) {
    protocol = next;
    return next;
  }

  void becomeOpaque() {
    become(new Opaque(this, true));
  }

  void finishUploadFirst(Body body) {
    upload = body;
  }
}
