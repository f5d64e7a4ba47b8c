package io.drainproxy.drain;

import java.time.Duration;

/** What a drain asks of the relay. */
public interface Traffic {
  /** Goes on serving, and tells clients to make their next request elsewhere. */
  void askToLeave();

  /** Closes the listeners. From now on idle connections are closed too. */
  void refuse();

  /** Ends every connection. */
  Cut cut();

  /** Undoes {@link #askToLeave} and {@link #refuse}. */
  void serve();

  /** Whether anything is in flight, or the app still holds a connection open. */
  boolean anyServed();

  /** Whether any connection could still carry a request to the app or a response from it. */
  boolean anyForwarding();

  /** Whether clients have got all that was sent. What has not arrived is lost with the pod. */
  boolean delivered();

  /** Returns how long the slowest HTTP/1 request since the start took. */
  Duration slowestRequest();
}
