package io.drainproxy.tools.inject;

import io.drainproxy.tools.objects.Resource;
import io.drainproxy.tools.objects.Workload;
import io.drainproxy.tools.yaml.Place;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** What the user should know about a run that succeeded. Each line is said once. */
final class Notes {
  private final Set<String> lines = new LinkedHashSet<>();

  /** A part that has just been added or restored has no line of its own. */
  static String line(Place at, Resource resource, String text) {
    return (at.isInFile() ? at : resource.root().place()) + ": " + resource + ": " + text;
  }

  void add(Workload workload, Place at, String text) {
    add(line(at, workload.resource(), text));
  }

  void add(Workload workload, String text) {
    add(workload, workload.resource().root().place(), text);
  }

  void add(String line) {
    lines.add(line);
  }

  List<String> lines() {
    return List.copyOf(lines);
  }
}
