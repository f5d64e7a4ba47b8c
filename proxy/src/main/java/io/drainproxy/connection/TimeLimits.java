package io.drainproxy.connection;

import io.drainproxy.exchange.CloseReason;
import io.drainproxy.protocol.Refusal;
import io.drainproxy.protocol.Side;
import java.time.Duration;

/** Acts on one connection that has waited too long. All times are nanoseconds. */
final class TimeLimits {
  /** A closing socket is kept until it is silent for this long and has got everything... */
  static final long LINGER_SILENCE = Duration.ofSeconds(2).toNanos();

  /** ...within this limit. */
  private static final long LINGER_LIMIT = Duration.ofSeconds(30).toNanos();

  /** How long a client may take to show its protocol when the app cannot be reached. */
  private static final long UNREACHABLE_WAIT = Duration.ofSeconds(1).toNanos();

  private static final long STALE_HEAD = Duration.ofSeconds(1).toNanos();

  /** A client that has closed behind bytes that wait for a silent app is then taken to be gone. */
  private static final long LONGEST_WAIT_OF_CLOSE = Duration.ofSeconds(10).toNanos();

  private static final long NO_HEAD = -1;

  private final Connections all;
  private final Conversation conversation;
  private final Flow requests;
  private final Closer closer;
  private final Silence silence;
  private final long connectedAt;
  private long headNumber = NO_HEAD;
  private long headSince;

  TimeLimits(
      Connections all, Conversation conversation, Flow requests, Closer closer, Silence silence) {
    this.all = all;
    this.conversation = conversation;
    this.requests = requests;
    this.closer = closer;
    this.silence = silence;
    this.connectedAt = all.now();
  }

  /** Call it after each event. Returns whether a limit is running. */
  boolean follow() {
    boolean relaying = conversation.relaying();
    boolean readingHead = relaying && conversation.protocol().unfinishedHead() != null;
    if (readingHead && conversation.requests() != headNumber) {
      headSince = all.now();
    }
    headNumber = readingHead ? conversation.requests() : NO_HEAD;
    return !relaying || readingHead || requests.endWaits();
  }

  /** Thousands of slow heads that still have time would cost a call each to read. */
  boolean worthReadingFirst() {
    return headAge() == 0 || headAge() > all.headTimeout;
  }

  private long headAge() {
    return headNumber == NO_HEAD ? 0 : all.now() - headSince;
  }

  void whileRelaying(boolean appUnreachable) {
    long now = all.now();
    if (appUnreachable && now - connectedAt > UNREACHABLE_WAIT) {
      conversation.close(CloseReason.APP_UNREACHABLE);
    } else if (requests.endWaits() && silence.length(now) > LONGEST_WAIT_OF_CLOSE) {
      requests.passOnEnd();
    } else if (headAge() > all.headTimeout) {
      conversation.protocol().stopHolding(Side.CLIENT, Refusal.HEAD_TIMEOUT);
    } else if (headAge() > STALE_HEAD) {
      requests.yieldMemory(true);
    }
  }

  /** Takes when the last bytes were passed on, and whether a drain awaits their delivery. */
  void whileLingering(long since, boolean awaited) {
    long now = all.now();
    Peer client = requests.source();
    boolean mayGiveUp = now - since > LINGER_LIMIT && !awaited;
    boolean silent = Math.min(now - since, silence.length(now)) > LINGER_SILENCE;
    if (mayGiveUp && !all.memory.mayLeaveToKernel(client)) {
      closer.resetNow(CloseReason.SHORT_OF_MEMORY);
    } else if (mayGiveUp || (silent && client.outputSettled())) {
      closer.closeNow();
    }
  }
}
