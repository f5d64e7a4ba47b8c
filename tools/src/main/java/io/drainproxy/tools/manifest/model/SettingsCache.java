package io.drainproxy.tools.manifest.model;

import io.drainproxy.config.Settings;
import java.util.HashMap;
import java.util.Map;

/** Loading settings costs more than all else that is done to a pod, and most pods have the same. */
public final class SettingsCache {
  private final Map<Map<String, String>, Settings> loaded = new HashMap<>();

  /** As {@link Settings#load}, with no file. */
  public Settings load(Map<String, String> environment) {
    return loaded.computeIfAbsent(Map.copyOf(environment), key -> Settings.load(key, null));
  }
}
