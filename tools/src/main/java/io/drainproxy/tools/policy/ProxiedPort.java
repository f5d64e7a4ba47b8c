package io.drainproxy.tools.policy;

import java.util.Optional;

/**
 * One port that the proxy is put in front of.
 *
 * @param original where the app listened before
 * @param app where the app listens afterwards
 * @param name the name that the proxy takes from the app's port; empty if there is none
 * @param variable the app's variable that moves it, if the proxy takes its number
 * @param suffix what follows the pair in the {@code ports} setting, such as {@code /tcp}
 */
public record ProxiedPort(
    int original, int listen, int app, String name, Optional<String> variable, String suffix) {

  public ProxiedPort withSuffix(String other) {
    return new ProxiedPort(original, listen, app, name, variable, other);
  }

  /** Returns the pair as the {@code ports} setting writes it. */
  @Override
  public String toString() {
    return listen + ":" + app + suffix;
  }
}
