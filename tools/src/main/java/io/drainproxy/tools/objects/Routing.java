package io.drainproxy.tools.objects;

import java.util.Locale;

/** How traffic reaches the proxy. */
public enum Routing {
  /** By rules in the pod's network namespace, which an init container installs. */
  REDIRECT,
  /** The proxy takes over the name or the number of the app's port. */
  PORT;

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
