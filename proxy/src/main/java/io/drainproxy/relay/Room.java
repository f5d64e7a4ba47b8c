package io.drainproxy.relay;

import io.drainproxy.wire.Side;
import java.time.Duration;

/**
 * The size of the kernel's buffers on one flow. Large bodies move best through large ones, but a
 * stalled transfer fills them, and that counts against the container's memory. So only a few flows
 * at a time are roomy.
 */
final class Room {
  private static final int ROOMY_BUFFER = 1 << 20;
  private static final int TIGHT_BUFFER = 64 * 1024;
  private static final long IDLE = Duration.ofSeconds(1).toNanos();

  private enum Size {
    /** As the socket began. */
    USUAL,
    ROOMY,
    /** Gave its place to another while idle. Its input buffer may still be large. */
    LAPSED,
    TIGHT
  }

  private final Rooms rooms;
  private final Peer source;
  private final Peer target;
  private Size size = Size.USUAL;
  private long moved;
  private long lastNeeded;

  Room(Rooms rooms, Peer source, Peer target) {
    this.rooms = rooms;
    this.source = source;
    this.target = target;
  }

  /** Notes a read: whether it was a {@code bulk} one, and whether reading has now stopped. */
  void read(int count, boolean bulk, boolean stopped) {
    moved += count;
    if (bulk || (stopped && size != Size.USUAL)) {
      needed(System.nanoTime());
    } else if (size == Size.USUAL && moved > TIGHT_BUFFER && moved - count <= TIGHT_BUFFER) {
      target.limitOutput(TIGHT_BUFFER); // Small reads can pile up too.
    }
  }

  private void needed(long now) {
    lastNeeded = now;
    if (size == Size.ROOMY) {
      return;
    }
    if (rooms.admit(this, now)) {
      widen();
    } else if (size != Size.TIGHT) {
      narrow();
    }
  }

  /**
   * A buffer that shrinks drops what its peer was told to send, which costs 200 ms. Only the bound
   * on memory is worth that, so one that never was roomy keeps its size.
   */
  private void narrow() {
    target.limitOutput(TIGHT_BUFFER);
    source.limitInput(TIGHT_BUFFER, size == Size.LAPSED ? TIGHT_BUFFER : ROOMY_BUFFER);
    size = Size.TIGHT;
  }

  /** A client's input is left to the kernel's tuning, as the client may be far away. */
  private void widen() {
    target.limitOutput(ROOMY_BUFFER);
    if (source.side == Side.APP) {
      source.limitInput(ROOMY_BUFFER, Integer.MAX_VALUE);
    } else if (size == Size.TIGHT) {
      source.freeInput(ROOMY_BUFFER);
    }
    size = Size.ROOMY;
  }

  /**
   * Gives up its place if it can, and returns whether it did. A response's flow never can: the app
   * would at once fill the window that it was promised, and a smaller buffer would drop that.
   */
  boolean lapse(long now) {
    if (source.side == Side.APP || now - lastNeeded < IDLE || !source.beingRead()) {
      return false;
    }
    size = Size.LAPSED;
    target.limitOutput(TIGHT_BUFFER);
    return true;
  }

  void close() {
    if (size == Size.ROOMY) {
      rooms.leave(this);
    }
    size = Size.TIGHT;
  }
}
