package io.drainproxy.connection;

import io.drainproxy.exchange.CloseReason;
import io.drainproxy.protocol.Refusal;
import io.drainproxy.protocol.Side;
import java.time.Duration;

/** Acts on a connection that has waited too long, as its {@link Timers} tell. */
final class TimeLimits {
  private static final long STALE_HEAD = Duration.ofSeconds(1).toNanos();

  /** A client that has closed behind bytes that wait for a silent app is then taken to be gone. */
  private static final long LONGEST_WAIT_OF_CLOSE = Duration.ofSeconds(10).toNanos();

  private TimeLimits() {}

  /** Reads first, since a pause of the proxy's own is not the client's silence. */
  static void apply(Connections all, Connection connection) {
    all.readClock();
    long headAge = connection.timers.headAge(all.now());
    // Not for a head that still has time: thousands of slow ones would cost a call each tick.
    if (headAge == 0 || headAge > all.headTimeout) {
      connection.readClient();
    }
    connection.act(
        () -> {
          if (connection.lifecycle.relaying()) {
            whileRelaying(all, connection);
          } else {
            whileClosing(all, connection);
          }
        });
  }

  private static void whileRelaying(Connections all, Connection connection) {
    long now = all.now();
    Timers timers = connection.timers;
    TlsSteps tls = connection.tls;
    if (tls != null && tls.hidesRequest()) {
      tls.applyTimeLimit(all.headTimeout);
    } else if (connection.dialer.failed() && timers.waitedForProtocol(now)) {
      connection.conversation.close(CloseReason.APP_UNREACHABLE);
    } else if (connection.requests.endWaits() && timers.silence(now) > LONGEST_WAIT_OF_CLOSE) {
      connection.requests.passOnEnd();
    } else if (timers.headAge(now) > all.headTimeout) {
      connection.conversation.protocol().stopHolding(Side.CLIENT, Refusal.HEAD_TIMEOUT);
    } else if (timers.headAge(now) > STALE_HEAD) {
      connection.requests.yieldMemory(true);
    }
  }

  private static void whileClosing(Connections all, Connection connection) {
    long now = all.now();
    Timers timers = connection.timers;
    Peer client = connection.client;
    boolean awaited = all.draining() && connection.account.anyAnswered();
    boolean mayGiveUp = timers.lingeredToLimit(now) && !awaited;
    if (mayGiveUp && !all.memory.mayLeaveToKernel(client)) {
      connection.resetNow(CloseReason.SHORT_OF_MEMORY);
    } else if (mayGiveUp || (timers.lingeredInSilence(now) && client.outputSettled())) {
      connection.closeNow();
    }
  }
}
