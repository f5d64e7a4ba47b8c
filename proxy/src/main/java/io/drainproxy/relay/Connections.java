package io.drainproxy.relay;

import io.drainproxy.config.Settings;
import io.drainproxy.transport.KernelPipe;
import io.drainproxy.wire.Rules;
import io.netty.channel.EventLoop;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * The open connections, what they share, and the timer that runs only while one of them needs it.
 */
final class Connections {
  private static final long TICK_MILLIS = 100;

  final Rules rules;
  final Buffers buffers;
  final long headTimeout;

  /** Whether the pod may be about to go, taking with it all that is not yet delivered. */
  boolean draining;

  private final EventLoop loop;
  private final Runnable noneForwarding;
  private final Set<Connection> open = new HashSet<>();
  private final Set<Connection> timed = new HashSet<>();
  private int forwarding;
  private boolean ticking;
  private boolean pipeTaken;

  /** Runs {@code noneForwarding} when, during a drain, the last connection stops forwarding. */
  Connections(Settings settings, Buffers buffers, EventLoop loop, Runnable noneForwarding) {
    boolean forwardedFor = settings.clientAddress() == Settings.ClientAddress.FORWARDED_FOR;
    this.rules = new Rules(settings.limits().headBytes(), forwardedFor, settings.ignored());
    this.headTimeout = settings.limits().headTimeout().toNanos();
    this.buffers = buffers;
    this.loop = loop;
    this.noneForwarding = noneForwarding;
  }

  void add(Connection connection) {
    open.add(connection);
    forwarding++;
  }

  void stoppedForwarding() {
    if (--forwarding == 0 && draining) {
      noneForwarding.run();
    }
  }

  void remove(Connection connection) {
    open.remove(connection);
    timed.remove(connection);
  }

  int size() {
    return open.size();
  }

  boolean anyForwarding() {
    return forwarding > 0;
  }

  /** Returns a copy, so that the caller may close connections while it goes through them. */
  List<Connection> list() {
    return List.copyOf(open);
  }

  /** Has the connection's time limits applied until it has none. */
  void watch(Connection connection) {
    timed.add(connection);
    startTicking();
  }

  @Nullable KernelPipe takePipe() {
    pipeTaken = true;
    startTicking();
    return buffers.takePipe();
  }

  private void startTicking() {
    if (!ticking) {
      ticking = true;
      loop.schedule(this::tick, TICK_MILLIS, TimeUnit.MILLISECONDS);
    }
  }

  private void tick() {
    ticking = false;
    List<Connection> due = List.copyOf(timed);
    timed.clear();
    long now = System.nanoTime();
    for (Connection connection : due) {
      connection.tick(now);
    }
    if (!pipeTaken) {
      buffers.closeIdlePipes();
    }
    pipeTaken = false;
    if (buffers.hasPipes()) {
      startTicking();
    }
  }
}
