package io.drainproxy.tools.inject;

import io.drainproxy.tools.objects.Resource;
import io.drainproxy.tools.objects.Workload;
import io.drainproxy.tools.yaml.Node;
import io.drainproxy.tools.yaml.Place;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** What the user should know about a run that succeeded. Each line is said once. */
final class Notes {
  private final Set<String> lines = new LinkedHashSet<>();

  static String line(Place place, Resource resource, String text) {
    return place + ": " + resource + ": " + text;
  }

  /** A part that has just been added has no line of its own. */
  void add(Workload workload, Place at, String text) {
    boolean added = at.equals(Node.mapping().place());
    add(line(added ? workload.resource().root().place() : at, workload.resource(), text));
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
