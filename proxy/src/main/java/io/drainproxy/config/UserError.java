package io.drainproxy.config;

import io.drainproxy.log.Reasons;

/** A fault that the user can mend. Its message is one line, and is shown without a stack trace. */
public final class UserError extends RuntimeException {
  /** The exit code of a process that stops for one of these. */
  public static final int EXIT_CODE = 2;

  private static final long serialVersionUID = 1;

  public UserError(String message) {
    super(message.replaceAll("[\\p{Cntrl}\\u0085\\u2028\\u2029]+", " "), null, false, false);
  }

  /** Returns the error for a port, named by the setting {@code key}, that cannot be bound. */
  public static UserError cannotListen(String key, int port, Throwable cause) {
    return new UserError(key + ": cannot listen on port " + port + ": " + Reasons.of(cause));
  }
}
