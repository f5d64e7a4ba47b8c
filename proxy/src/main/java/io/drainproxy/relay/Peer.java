package io.drainproxy.relay;

import io.drainproxy.transport.Link;
import io.drainproxy.wire.Side;
import java.io.IOException;
import java.net.ConnectException;
import org.jspecify.annotations.Nullable;

/** One socket of a connection, and how far each of its two directions has ended. */
final class Peer implements Link.Handler {
  final Side side;
  final Outbox outbox;

  private final Connection connection;
  private @Nullable Link link;
  private boolean inputEnded;
  private boolean outputEnded;
  private boolean beingRead;

  /** Whether a write has failed, and whether that showed a reset that no FIN came before. */
  private boolean writeFailed;

  private boolean wasReset;

  Peer(Connection connection, Side side, Buffers buffers) {
    this.connection = connection;
    this.side = side;
    this.outbox = new Outbox(buffers);
  }

  /** Gives the peer a socket, in place of one whose connect failed. */
  void attach(Link next) {
    if (link != null) {
      link.close();
    }
    link = next;
    outputEnded = false;
    next.open(this);
  }

  @Override
  public void ready(boolean readable) {
    connection.ready(this, readable);
  }

  @Override
  public void broken() {
    // What the app sent before it broke is still to be read, and the client is owed it.
    if (side == Side.CLIENT || inputEnded) {
      failed();
      connection.ready(this, false);
    }
  }

  /** Returns the socket if there is more to be read from it. */
  @Nullable Link input() {
    return inputEnded ? null : link;
  }

  /** Notes the end of the input, and returns whether it was an orderly one. */
  boolean endInput() {
    inputEnded = true;
    return !wasReset;
  }

  void failed() {
    inputEnded = true;
    writeFailed = true;
    outbox.clear();
  }

  boolean inputEnded() {
    return inputEnded;
  }

  /** Whether the peer takes nothing more, and has nothing more to give that would be read. */
  boolean gone(boolean toBeRead) {
    return writeFailed && (inputEnded || !toBeRead);
  }

  boolean closed() {
    return link == null;
  }

  /**
   * Writes what the socket takes, and returns the count. After a failed write the output is thrown
   * away, but reading goes on: the peer may have answered before it closed.
   */
  int flush() throws ConnectException {
    if (outbox.isEmpty()) {
      return 0;
    }
    if (link != null && !writeFailed) {
      try {
        return outbox.flush(link);
      } catch (ConnectException e) {
        throw e;
      } catch (IOException e) {
        writeFailed = true;
        wasReset = !link.closedInOrder(e);
      }
    }
    outbox.clear();
    return 0;
  }

  /**
   * Once the output is written, sends a FIN. The socket is closed only when its input has ended
   * too, since closing on unread input destroys unsent output.
   */
  void endOutput(boolean awaitDelivery) {
    if (link == null || !outbox.isEmpty()) {
      return;
    }
    if (inputEnded && (!awaitDelivery || delivered())) {
      close();
    } else if (!outputEnded) {
      outputEnded = true;
      link.endOutput();
    }
  }

  /** From now on any close is a reset, even the one that comes with the process's exit. */
  void resetOnceDelivered() {
    if (link != null) {
      link.resetOnClose();
    }
    if (delivered()) {
      close();
    }
  }

  /** Whether the peer has got all of its output. */
  boolean delivered() {
    return link == null || writeFailed || (outbox.isEmpty() && link.delivered());
  }

  void want(boolean reads) {
    beingRead = reads;
    if (link != null) {
      link.want(reads && !inputEnded, !outbox.isEmpty());
    }
  }

  boolean beingRead() {
    return beingRead;
  }

  boolean ending() {
    return link != null && link.ending();
  }

  void holdForEnd(boolean on) {
    if (link != null) {
      link.holdForEnd(on);
    }
  }

  /** Stops the input buffer's growth, at its present size if that is within these bounds. */
  void limitInput(int least, int most) {
    if (link != null) {
      link.limitInput(Math.clamp(link.inputBuffer(), least, most));
    }
  }

  void freeInput(int least) {
    if (link != null) {
      link.freeInput(Math.max(link.inputBuffer(), least));
    }
  }

  void limitOutput(int bytes) {
    if (link != null) {
      link.limitOutput(bytes);
    }
  }

  void reset() {
    if (link != null) {
      link.resetOnClose();
    }
    close();
  }

  void close() {
    if (link != null) {
      link.close();
    }
    link = null;
    outbox.clear();
  }
}
