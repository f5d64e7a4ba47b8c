package io.drainproxy.exchange;

/** Why a connection ends: how it is closed, and the result of whatever it leaves unanswered. */
public enum CloseReason {
  /** The client was told to leave, and has been given all that it asked for. */
  TOLD_TO_LEAVE(Manner.IN_ORDER, Result.MISSED),
  /** The proxy has given its endless streams a proper end. */
  STREAMS_ENDED(Manner.IN_ORDER, Result.MISSED),
  /** The same for events over HTTP/1, whose head told the client to keep the connection. */
  EVENTS_ENDED(Manner.IN_ORDER, Result.MISSED),
  /** A drain found nothing in flight. The client may not know that it should leave. */
  IDLE(Manner.IN_ORDER, Result.MISSED),
  /** The proxy has answered a request in the app's place. */
  REFUSED(Manner.IN_ORDER, Result.MISSED),
  /** A response had no visible end, so no request can safely follow it. */
  UNFRAMED_RESPONSE(Manner.IN_ORDER, Result.UNVERIFIED),
  APP_CLOSED(Manner.IN_ORDER, Result.APP_FAILED),
  /** The app could not be reached, and the client has been given a 502. */
  BAD_GATEWAY(Manner.IN_ORDER, Result.APP_FAILED),
  /** The same where the protocol has no way to say so. */
  APP_UNREACHABLE(Manner.RESET, Result.APP_FAILED),
  APP_RESET(Manner.RESET, Result.APP_FAILED),
  CLIENT_RESET(Manner.RESET, Result.CLIENT_LEFT),
  /** The client broke its protocol where no error response can be sent. */
  CLIENT_MALFORMED(Manner.RESET, Result.REJECTED),
  /** Memory ran short, and no connection that holds any had been stalled for longer. */
  SHORT_OF_MEMORY(Manner.RESET, Result.CUT),
  GRACE_PERIOD_OVER(Manner.RESET, Result.CUT),
  INTERNAL_ERROR(Manner.RESET, Result.CUT);

  private enum Manner {
    IN_ORDER,
    /** So that nothing cut short looks complete. */
    RESET
  }

  private final Manner manner;
  private final Result unanswered;

  CloseReason(Manner manner, Result unanswered) {
    this.manner = manner;
    this.unanswered = unanswered;
  }

  public boolean resets() {
    return manner == Manner.RESET;
  }

  /** Whether the client or the app chose it, and not the proxy. */
  public boolean byPeer() {
    return this == APP_CLOSED || this == APP_RESET || this == CLIENT_RESET;
  }

  /** Takes whether the app had been shown the client's close, to which it may have reacted. */
  public Result resultOfUnanswered(boolean clientClosedFirst) {
    boolean byApp = this == APP_CLOSED || this == APP_RESET;
    return byApp && clientClosedFirst ? Result.CLIENT_LEFT : unanswered;
  }
}
