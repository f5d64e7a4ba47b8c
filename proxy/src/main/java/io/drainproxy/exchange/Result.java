package io.drainproxy.exchange;

/** How an exchange ended. */
public enum Result implements Labelled {
  /** Answered whole; in a drain, also acknowledged by the client's kernel. */
  DELIVERED(false),
  /** The client hung up first. */
  CLIENT_LEFT(false),
  /** An endless stream that the proxy ended properly. */
  ENDED(false),
  /** The proxy refused a bad request. */
  REJECTED(false),
  /** The app could not be reached, or closed before its answer was whole. */
  APP_FAILED(true),
  /** It did not finish because of the proxy, or of the signal at the end of a drain's wait. */
  CUT(true),
  /** Answered whole, and still unacknowledged when time ran out. */
  UNDELIVERED(true),
  /** Arrived when the proxy could no longer pass it on, and so never ran. */
  MISSED(true),
  /** The proxy cannot tell whether anything was lost. */
  UNVERIFIED(true);

  private final boolean loss;

  Result(boolean loss) {
    this.loss = loss;
  }

  /** Whether a drain with this result is not clean. */
  public boolean isLoss() {
    return loss;
  }
}
