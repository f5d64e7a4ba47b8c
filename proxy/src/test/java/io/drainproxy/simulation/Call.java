package io.drainproxy.simulation;

/** One exchange, as its client and the app saw it. Nothing here comes from the ledger. */
final class Call {
  /** What reached the client. */
  enum Answer {
    NONE,
    WHOLE,
    /** A proper end that the proxy gave to an endless stream. */
    ENDING,
    /** The proxy's own 400 or 502. */
    ERROR
  }

  final int id;

  /** How many of the client's bytes the proxy needs, to know of this call. */
  int knownAt;

  /** How many of the app's bytes the proxy needs, to have the whole answer. */
  int answeredAt = Integer.MAX_VALUE;

  boolean endless;

  /** An event stream that no setting names, and that the app may end by itself. */
  boolean unlisted;

  boolean malformed;
  boolean cancelled;
  boolean refusedByApp;
  int runs;
  Answer answer = Answer.NONE;

  /** Inside a WebSocket: requests that the client sent, those that ran, and replies that it got. */
  int asked;

  int askedOfApp;
  int replied;

  /** What was so when the drain began, when the app was signalled, and at the report. */
  boolean answeredBeforeDrain;

  boolean doomedBeforeDrain;
  boolean openAtSignal;
  boolean receivedInTime;

  Call(int id) {
    this.id = id;
  }

  @Override
  public String toString() {
    return "call %d: %s, run %d%s%s%s%s"
        .formatted(
            id,
            answer,
            runs,
            unlisted ? ", unlisted" : endless ? ", endless" : "",
            malformed ? ", malformed" : "",
            cancelled ? ", cancelled" : "",
            refusedByApp ? ", refused" : "");
  }
}
