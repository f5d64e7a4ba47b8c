package io.drainproxy.tools.policy.clues;

import io.drainproxy.config.Settings;
import io.drainproxy.tools.objects.SettingsCache;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** The sidecar's {@code balancer} presets for those that send straight to pods. */
public enum CloudBalancer {
  ALB,
  NLB,
  GKE,
  AGIC;

  private static final Map<CloudBalancer, Long> SECONDS = new ConcurrentHashMap<>();

  /** Returns how long the sidecar waits for it. */
  public long seconds() {
    return SECONDS.computeIfAbsent(
        this,
        _ ->
            new SettingsCache()
                .unhurried(Map.of(Settings.variableOf("balancer"), toString()))
                .settleMin()
                .toSeconds());
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
