package io.drainproxy.drain;

import io.drainproxy.exchange.Account;
import io.drainproxy.protocol.Urgency;
import java.time.Duration;
import java.util.Optional;

/** One client's connection: the facts that a drain decides by, and the orders that it can give. */
public interface OpenConnection {
  /**
   * What can be seen of a connection whose bytes cannot be read.
   *
   * @param activity nothing if no byte has passed yet, or the app has closed
   */
  record Unreadable(boolean tls, Optional<Activity> activity) {}

  /** Returns how many connections were accepted before it. */
  int serial();

  /** Returns the port that the proxy took it on. */
  int port();

  Account account();

  /** Whether it could still carry a request to the app, or a response from it. */
  boolean forwarding();

  /** Whether the app is slow to take bytes, behind which requests may wait unread. */
  boolean backedUp();

  /** Whether the app still holds its end open. */
  boolean heldByApp();

  /** Whether it is HTTP/2, where some clients fail calls whenever they are told to leave. */
  boolean multiplexed();

  Optional<Unreadable> unreadable(long now);

  Duration silence(long now);

  /**
   * Takes the next step towards closing it, if that could lose nothing and it has been so silent.
   */
  void endIfIdleFor(Duration least, long now);

  /** Whether it has just been closed on a client that was not expecting that, and may yet send. */
  boolean closedUnawareWithin(Duration recently, long now);

  /** Whether the client has all that was sent, and will send nothing that draws a reset. */
  boolean outputSettled(long now);

  /** Brings the account up to date with what the client has acknowledged. */
  void checkDelivery();

  Urgency urgency();

  /**
   * Sets how firmly the client is asked to leave, and has the protocol act on all that is wanted.
   */
  void urge(Urgency urgency);

  /** Resets it, so that nothing cut short looks complete. */
  void cut();
}
