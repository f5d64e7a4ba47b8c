package io.drainproxy.tools.policy;

import java.util.Locale;

/** On which side of the drain a container's own preStop hook runs. */
public enum HookSide {
  /** For a hook that deregisters. */
  BEFORE,
  /** For a hook that stops the app. */
  AFTER;

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
