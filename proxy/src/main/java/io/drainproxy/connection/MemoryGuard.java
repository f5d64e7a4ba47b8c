package io.drainproxy.connection;

import io.drainproxy.exchange.CloseReason;
import io.drainproxy.log.ThrottledLog;
import io.drainproxy.transport.Loop;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.OptionalLong;

/**
 * Keeps what connections hold inside the limit, with the kernel's share counted.
 *
 * <p>After each event a connection states the most that it can be holding, which takes no system
 * call: all that it has written counts, until the kernel has been asked what is acknowledged. Only
 * when the sum reaches the limit is the kernel asked. If memory is then really short, the
 * connections that have been stalled longest are reset.
 */
final class MemoryGuard {
  /** About how long Linux tries to send a closed socket's bytes to a peer that takes none. */
  private static final Duration CLOSED_SOCKET_LIFE = Duration.ofMinutes(4);

  /** A connection with less in the heap has only the tables and streams of ordinary use. */
  private static final int NOTABLE_HEAP = 1024;

  private final MemoryBudget budget;
  private final long mostInAll;
  private final long mostDirect;
  private final long mostInHeap;
  private final Buffers buffers;
  private final Loop loop;
  private final Collection<Connection> open;
  private final ThrottledLog log = new ThrottledLog();
  private long buffered;
  private long heap;
  private long inClosedSockets;
  private OptionalLong lastShort = OptionalLong.empty();

  /** Takes a live view of the open connections. */
  MemoryGuard(MemoryBudget budget, Buffers buffers, Loop loop, Collection<Connection> open) {
    this.budget = budget;
    this.mostInAll = budget.limit().total();
    this.mostDirect = budget.direct();
    this.mostInHeap = budget.limit().heap();
    this.buffers = buffers;
    this.loop = loop;
    this.open = open;
  }

  /** Takes a change in some connection's {@link MemoryShare}. */
  void add(long moreBuffered, long moreInHeap) {
    buffered += moreBuffered;
    heap += moreInHeap;
  }

  /** Whether a socket may be closed in order, and leave its unsent bytes to the kernel. */
  boolean mayLeaveToKernel(Peer peer) {
    peer.acknowledged();
    long bytes = peer.unacknowledged();
    if (inClosedSockets + bytes > budget.closedSockets()) {
      return false;
    }
    if (bytes > 0) {
      inClosedSockets += bytes;
      loop.schedule(() -> inClosedSockets -= bytes, CLOSED_SOCKET_LIFE);
    }
    return true;
  }

  /** Call it between events, since it may close any connection. */
  void enforce() {
    if (buffersAbove(16) || heapAbove(16)) {
      makeRoom();
    }
  }

  /** Whether the kernel has lately confirmed that memory is nearly used up. */
  boolean wasShortWithin(long nanos, long now) {
    return lastShort.isPresent() && now - lastShort.getAsLong() < nanos;
  }

  private void makeRoom() {
    open.forEach(each -> each.memory().measure());
    if (buffersAbove(14) || heapAbove(14)) {
      lastShort = OptionalLong.of(loop.now());
    }
    // It aims lower than the limit, so that the kernel is not asked again at once.
    if (buffersAbove(15) || heapAbove(15)) {
      resetStalled();
    }
  }

  private void resetStalled() {
    long now = loop.now();
    List<Connection> stalledFirst = new ArrayList<>(open);
    stalledFirst.sort(Comparator.comparingLong(each -> -each.silence(now)));
    for (Connection connection : stalledFirst) {
      MemoryShare share = connection.memory();
      if ((share.buffered() > 0 && buffersAbove(15))
          || (share.heap() > NOTABLE_HEAP && heapAbove(15))) {
        connection.reset(CloseReason.SHORT_OF_MEMORY);
      }
    }
    log.warn(
        "short of memory: reset {} of {} connections, those stalled longest; raise the container's memory limit",
        stalledFirst.size() - open.size(),
        stalledFirst.size());
  }

  /** The heap counts twice, since the collector keeps room beside what is live. */
  private boolean buffersAbove(int sixteenths) {
    long total =
        (long) open.size() * MemoryBudget.CONNECTION + buffered + 2 * heap + inClosedSockets;
    return above(total, mostInAll, sixteenths) || above(buffers.used(), mostDirect, sixteenths);
  }

  private boolean heapAbove(int sixteenths) {
    long total = (long) open.size() * MemoryBudget.CONNECTION_HEAP + heap;
    return above(total, mostInHeap, sixteenths);
  }

  private static boolean above(long used, long limit, int sixteenths) {
    return 16 * used > sixteenths * limit;
  }
}
