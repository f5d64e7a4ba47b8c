package io.drainproxy.protocol.websocket;

import java.time.Duration;

/**
 * Infers, from the order and timing of one WebSocket's messages, whether its client is waiting for
 * a reply. Each of the app's messages is taken to answer the oldest of the client's. Times are
 * nanoseconds.
 */
final class Replies {
  /** A message that has gone unanswered for this long is taken to need no reply. */
  private static final long LONGEST_REPLY = Duration.ofSeconds(15).toNanos();

  /** A client that asks at least this often is expected to do so again. */
  private static final long LONGEST_GAP = Duration.ofSeconds(2).toNanos();

  private static final long SHORTEST_LULL = Duration.ofMillis(750).toNanos();

  /** By how many messages the client is ahead of the app. */
  private long unanswered;

  /** In place of a time for each: so many of the oldest had all been sent by that time. */
  private long oldest;

  private long oldestSentBy;

  /** Whether a message has gone without a reply, and the app has not caught up since. */
  private boolean oneWay;

  private boolean clientSpokeLast;
  private long askedAt;

  /** The time between the client's last two messages. */
  private long gap = Long.MAX_VALUE;

  Replies(long now) {
    askedAt = now;
  }

  void clientSent(long now) {
    boolean first = !anyUnanswered(now);
    unanswered++;
    clientSpokeLast = true;
    gap = now - askedAt;
    askedAt = now;
    if (first) {
      timeTheRest();
    }
  }

  /** Returns whether the message may be a reply. */
  boolean appSent(long now) {
    clientSpokeLast = false;
    if (!anyUnanswered(now)) {
      return false;
    }
    unanswered--;
    oneWay &= unanswered > 0;
    if (--oldest == 0) {
      timeTheRest();
    }
    return true;
  }

  /** Whether some message of the client's is recent enough to get a reply yet. */
  boolean anyUnanswered(long now) {
    while (unanswered > 0 && now - oldestSentBy >= LONGEST_REPLY) {
      unanswered -= oldest;
      oneWay = true;
      timeTheRest();
    }
    return unanswered > 0;
  }

  private void timeTheRest() {
    oldest = unanswered;
    oldestSentBy = askedAt;
  }

  /** The same, unless this client has lately sent messages that got none. */
  boolean owed(long now) {
    return anyUnanswered(now) && !oneWay;
  }

  /**
   * Whether a reply is owed that waiting could save. A client whose requests overlap is always owed
   * one, and is owed the fewest right behind a reply.
   */
  boolean worthWaitingFor(long now) {
    return owed(now) && (clientSpokeLast || !mayAskSoon(now));
  }

  boolean mayAskSoon(long now) {
    return gap <= LONGEST_GAP && now - askedAt < Math.max(SHORTEST_LULL, 2 * gap);
  }
}
