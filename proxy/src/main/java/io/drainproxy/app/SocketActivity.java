package io.drainproxy.app;

import io.drainproxy.drain.Activity;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Follows who spoke last on one connection of the app's, by the kernel's counters and times. */
final class SocketActivity {
  /** The two packets of the handshake. */
  private static final long BARE_ACKS_AT_START = 2;

  private final long oldestSign;
  private @Nullable TcpSocket previous;
  private boolean clientSpokeLast;

  /** Times are milliseconds. */
  SocketActivity(TcpSocket first, long now) {
    this.oldestSign = now - Math.max(first.in().agoMillis(), first.out().agoMillis());
  }

  /** Returns how old the connection is at least. */
  long knownAge(long now) {
    return now - oldestSign;
  }

  /** Returns nothing if no byte has passed yet, or the app has closed and the client has all. */
  Optional<Activity> see(TcpSocket socket) {
    TcpSocket before = previous;
    previous = socket;
    // The kernel counts a FIN among the bytes, but not among the segments with data.
    boolean clientSpoke = socket.in().segments() > (before == null ? 0 : before.in().segments());
    boolean appSpoke = socket.out().segments() > (before == null ? 0 : before.out().segments());
    if (clientSpoke || appSpoke) {
      clientSpokeLast = clientSpoke && (!appSpoke || clientWasLater(socket, before));
    }
    boolean undelivered = socket.out().queued() > 0;
    boolean unused = socket.in().segments() + socket.out().segments() == 0;
    if (!undelivered && (unused || socket.state() == TcpSocket.State.ENDED)) {
      return Optional.empty();
    }
    boolean owed = undelivered || socket.in().queued() > 0 || clientSpokeLast;
    return Optional.of(new Activity(Duration.ofMillis(socket.silentMillis()), owed));
  }

  /**
   * The kernel's clock ticks every 1 to 10 ms, so a whole exchange may carry one time. Then an
   * answer that nothing but data can have acknowledged shows that the client spoke after it.
   */
  private static boolean clientWasLater(TcpSocket socket, @Nullable TcpSocket before) {
    long clientAgo = socket.in().agoMillis();
    if (clientAgo != socket.out().agoMillis()) {
      return clientAgo < socket.out().agoMillis();
    }
    if (socket.out().queued() > 0 || socket.ackAgoMillis() < clientAgo) {
      return false;
    }
    long bareAcksBefore = before == null ? BARE_ACKS_AT_START : before.bareAcksIn();
    return socket.bareAcksIn() <= bareAcksBefore
        || socket.in().segments() == socket.out().segments() + 1;
  }
}
