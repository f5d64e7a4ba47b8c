package io.drainproxy.connection;

import io.drainproxy.transport.SourcePorts;
import java.time.Duration;

/**
 * How many connections the proxy takes. Where the rest can go straight to the app, it says that it
 * is full while there is still room for those that the rules have already brought.
 */
final class Capacity {
  /** A client that finds the proxy full stays direct for good, so the verdict must not flap. */
  private static final long SHORTAGE_LASTS = Duration.ofSeconds(10).toNanos();

  private final Connections connections;
  private final long wanted;
  private final long inMemory;
  private final long possible;
  private final long fullAt;
  private boolean full;

  /** Takes {@code limits.connections}. */
  Capacity(Connections connections, int wanted, MemoryBudget memory) {
    this.connections = connections;
    this.wanted = wanted;
    this.inMemory = memory.connections();
    this.possible = Math.min(inMemory, Descriptors.roomForConnections());
    this.fullAt = Math.min(wanted, Math.min(possible, SourcePorts.COUNT) * 7 / 8);
  }

  /**
   * Whether one more fits. A port that can be left direct is held to {@code wanted} by its lease.
   */
  boolean admitsOne(boolean mayGoDirect) {
    return connections.size() < most(mayGoDirect) || connections.closeOneThatTheAppHasLeft();
  }

  /** Says why a connection was not admitted. */
  String explain(boolean mayGoDirect) {
    long most = most(mayGoDirect);
    String limit =
        most == wanted ? "limits.connections" : most == inMemory ? "the memory limit" : "ulimit -n";
    return most + " are open, the most that " + limit + " allows";
  }

  private long most(boolean mayGoDirect) {
    return mayGoDirect ? possible : Math.min(wanted, possible);
  }

  /** Takes how many more are queued, and returns whether that has only now made the proxy full. */
  boolean justFilled(int queued) {
    boolean before = full;
    full |= connections.inUse() + queued >= fullAt;
    return full && !before;
  }

  boolean hasRoom(int queued, long now) {
    full &= connections.inUse() + queued > fullAt * 3 / 4;
    return !full && !connections.memory.wasShortWithin(SHORTAGE_LASTS, now);
  }
}
