package io.drainproxy;

import java.util.Objects;

/** The version of this build. */
public final class Version {
  private Version() {}

  /** Returns the version in the jar's manifest, or {@code dev} outside a jar. */
  public static String current() {
    return Objects.requireNonNullElse(Version.class.getPackage().getImplementationVersion(), "dev");
  }
}
