package io.drainproxy.connection;

import io.drainproxy.protocol.Side;
import io.drainproxy.transport.Link;
import io.drainproxy.transport.Pipe;
import io.drainproxy.transport.Transport;
import io.netty.buffer.ByteBuf;
import java.io.IOException;
import java.net.ConnectException;
import org.jspecify.annotations.Nullable;

/** One socket of a connection: what has passed over it, and how far each direction has ended. */
final class Peer {
  /** What becomes of the peer if the socket is closed now. */
  private enum Close {
    IN_ORDER,
    /** A reset, until the proxy itself ends the output or closes. */
    RESET_UNLESS_MEANT,
    RESET
  }

  final Side side;
  final Outbox outbox;
  private final Link.Handler events;

  /** Gives the app's peer another socket when a connect fails. */
  private final @Nullable Dialer dialer;

  private @Nullable Link link;
  private long read;
  private long written;
  private long acknowledged;
  private boolean inputEnded;
  private boolean outputEnded;
  private boolean beingRead;
  private boolean lent;
  private Close close = Close.IN_ORDER;

  /** Whether the peer takes no more, and whether that came by a reset with no FIN before it. */
  private boolean failed;

  private boolean wasReset;

  Peer(Side side, Buffers buffers, Link.Handler events, @Nullable Dialer dialer) {
    this.side = side;
    this.outbox = new Outbox(buffers);
    this.events = events;
    this.dialer = dialer;
  }

  void attach(Link next) {
    link = next;
    outputEnded = false;
    next.open(events);
  }

  /** Starts to connect, or tries the next address. With none left the peer stays closed. */
  void dial(@Nullable IOException lastFailure) {
    if (link != null) {
      link.close();
      link = null;
      close = Close.IN_ORDER;
    }
    Link next = dialer == null ? null : dialer.next(lastFailure);
    if (next != null) {
      attach(next);
    }
  }

  /** Reads into the start of the buffer, and returns the count; 0 also at the end of the input. */
  int read(ByteBuf into, int most) {
    try {
      return link == null || inputEnded || lent ? 0 : counted(link.read(into, most));
    } catch (IOException e) {
      return readFailed(e);
    }
  }

  int readInto(Pipe pipe, int most) {
    try {
      return link == null || inputEnded ? 0 : counted(pipe.fill(link, most));
    } catch (IOException e) {
      return readFailed(e);
    }
  }

  private int counted(int count) {
    if (count == Link.END) {
      inputEnded = true;
      return 0;
    }
    if (read == 0 && count > 0 && dialer != null) {
      dialer.connected();
    }
    read += count;
    return count;
  }

  private int readFailed(IOException cause) {
    if (cause instanceof ConnectException && dialer != null) {
      dial(cause);
    } else {
      broke();
    }
    return 0;
  }

  /** The connection was reset, and nothing more is to be read from it. */
  void broke() {
    wasReset |= !inputEnded;
    inputEnded = true;
    failed = true;
    outbox.clear();
  }

  /**
   * Writes what the socket takes. After a failed write the output is thrown away, but reading goes
   * on: the peer may have answered before it closed.
   */
  void flush() {
    if (outbox.isEmpty()) {
      return;
    }
    if (link != null && !failed) {
      try {
        written += outbox.flush(link);
        return;
      } catch (ConnectException e) {
        dial(e);
        flush();
        return;
      } catch (IOException e) {
        failed = true;
        wasReset = !inputEnded && !link.closedInOrder(e);
      }
    }
    outbox.clear();
  }

  /** Returns how many bytes have been read and written, together. */
  long moved() {
    return read + written;
  }

  long written() {
    return written;
  }

  /** Returns how many of those the peer's kernel has acknowledged, or {@link Link#UNKNOWN}. */
  long acknowledged() {
    if (link != null && acknowledged < outbox.total()) {
      acknowledged = link.acknowledged();
    }
    return acknowledged;
  }

  /** Returns how many written bytes the kernel may still hold, without asking it again. */
  long unacknowledged() {
    return link == null || failed || acknowledged == Link.UNKNOWN
        ? 0
        : Math.max(0, written - acknowledged);
  }

  /** Whether the peer has long left what it was sent unanswered, even by a closed window. */
  boolean vanished() {
    return link != null
        && unacknowledged() > 0
        && acknowledged() < written
        && link.sinceLastAck().compareTo(Transport.LONGEST_ABSENCE) > 0;
  }

  /** Whether there is nothing more to wait for: the peer has its output, or will never have it. */
  boolean outputSettled() {
    if (link == null || failed) {
      return true;
    }
    if (!outbox.isEmpty()) {
      return false;
    }
    if (acknowledged() == Link.UNKNOWN || acknowledged >= written) {
      return true;
    }
    failed = link.dead();
    return failed;
  }

  boolean inputEnded() {
    return inputEnded;
  }

  boolean endedInOrder() {
    return inputEnded && !wasReset;
  }

  boolean failed() {
    return failed;
  }

  boolean closed() {
    return link == null;
  }

  /** Sends a FIN once the output is written. */
  void endOutput() {
    if (link != null && outbox.isEmpty() && !outputEnded) {
      outputEnded = true;
      meanToClose(link);
      link.endOutput();
    }
  }

  void want(boolean reads) {
    beingRead = reads;
    if (link != null && !lent) {
      link.want(reads && !inputEnded, !outbox.isEmpty());
    }
  }

  /** While the socket is lent to a TLS handshake, that reads it and asks for its events. */
  void lend(boolean on) {
    lent = on;
  }

  boolean lent() {
    return lent;
  }

  boolean hasSpoken() {
    return read > 0;
  }

  boolean splices() {
    return link == null || link.splices();
  }

  boolean beingRead() {
    return beingRead;
  }

  /** Returns the socket, for its options; null once it is closed. */
  @Nullable Link link() {
    return link;
  }

  /** From now on any close is a reset, even the one that comes with the process's exit. */
  void resetOnClose() {
    if (link != null) {
      close = Close.RESET;
      link.resetOnClose(true);
    }
  }

  /** A process that dies closes its sockets in order, which would pass for the end of a body. */
  void resetIfProxyDies() {
    if (link != null && close == Close.IN_ORDER && !outputEnded) {
      close = Close.RESET_UNLESS_MEANT;
      link.resetOnClose(true);
    }
  }

  private void meanToClose(Link open) {
    if (close == Close.RESET_UNLESS_MEANT) {
      close = Close.IN_ORDER;
      open.resetOnClose(false);
    }
  }

  void close() {
    if (link != null) {
      meanToClose(link);
      link.close();
    }
    link = null;
    outbox.clear();
  }
}
