package io.drainproxy.tools.manifest.inject;

import io.drainproxy.tools.manifest.model.Workload;
import io.drainproxy.tools.manifest.yaml.Node;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** What the user should know about a run that succeeded. Each line is said once. */
public final class Notes {
  private final Set<String> lines = new LinkedHashSet<>();

  void add(Workload workload, Node at, String text) {
    add(at.place() + ": " + workload.resource() + ": " + text);
  }

  void add(Workload workload, String text) {
    add(workload, workload.resource().root(), text);
  }

  public void add(String line) {
    lines.add(line);
  }

  public List<String> lines() {
    return List.copyOf(lines);
  }
}
