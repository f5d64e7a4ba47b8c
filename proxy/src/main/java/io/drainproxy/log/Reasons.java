package io.drainproxy.log;

/** Failures as a user should read them. */
public final class Reasons {
  private Reasons() {}

  /** Returns the system's own words, without the name of the call that Netty puts before them. */
  public static String of(Throwable failure) {
    return String.valueOf(failure.getMessage()).replaceFirst(".*failed.*?: ", "");
  }
}
