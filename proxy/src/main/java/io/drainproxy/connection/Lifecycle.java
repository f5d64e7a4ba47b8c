package io.drainproxy.connection;

import io.drainproxy.exchange.CloseReason;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** How far a connection has got towards its end, and why. It only ever moves forwards. */
final class Lifecycle {
  enum Stage {
    /** Bytes pass, in each direction until its sender has closed it. */
    RELAYING,
    /** Each peer is sent what it is owed and a FIN. What they still send is not passed on. */
    CLOSING,
    /** The app has been reset, and the client will be once it has what was sent. */
    RESETTING,
    /** Both sockets are closed, and every exchange has its result. */
    CLOSED
  }

  private Stage stage = Stage.RELAYING;
  private @Nullable CloseReason reason;
  private long closingSince;
  private OptionalLong forwardedUntil = OptionalLong.empty();

  Stage stage() {
    return stage;
  }

  boolean relaying() {
    return stage == Stage.RELAYING;
  }

  /** Returns null while relaying. */
  @Nullable CloseReason reason() {
    return reason;
  }

  long closingSince() {
    return closingSince;
  }

  void stopRelaying(CloseReason why, long now) {
    if (!relaying()) {
      throw new IllegalStateException("closing for " + why + ", after " + reason);
    }
    reason = why;
    closingSince = now;
    stage = why.resets() ? Stage.RESETTING : Stage.CLOSING;
  }

  /** Returns nothing while bytes may still pass between the peers. */
  OptionalLong forwardedUntil() {
    return forwardedUntil;
  }

  void stopForwarding(long now) {
    if (forwardedUntil.isEmpty()) {
      forwardedUntil = OptionalLong.of(now);
    }
  }

  void closed() {
    stage = Stage.CLOSED;
  }
}
