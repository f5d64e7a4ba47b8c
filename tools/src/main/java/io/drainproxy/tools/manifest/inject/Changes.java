package io.drainproxy.tools.manifest.inject;

import io.drainproxy.config.UserError;
import io.drainproxy.tools.manifest.model.Container;
import io.drainproxy.tools.manifest.model.Marker;
import io.drainproxy.tools.manifest.model.Workload;
import io.drainproxy.tools.manifest.yaml.Node;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Remembers, in an annotation, the values that injection overwrites and that nothing else could
 * bring back. Its JSON maps a path in the pod to the old value, or to null if there was none. A
 * path picks an item of a list by its name, and a port by its number.
 */
final class Changes {
  private static final String ESCAPED_SLASH = "~1";
  private static final Node NONE = Node.parse("", "null");

  private final Workload workload;
  private final Node replaced = Node.mapping();

  Changes(Workload workload) {
    this.workload = workload;
    // Written as {} or [], these would otherwise be gone after an uninject.
    rememberIfEmpty("metadata");
    rememberIfEmpty("metadata/annotations");
    rememberIfEmpty("spec/" + Container.INIT);
  }

  static String pathOf(Container container, String rest) {
    return "spec/" + container.list() + "/" + container.name() + "/" + rest;
  }

  /** Sets the key that ends a path, in the mapping that the rest of the path leads to. */
  void set(String path, Node parent, Node value) {
    String key = path.substring(path.lastIndexOf('/') + 1);
    if (!parent.get(key).equals(value)) {
      remember(path, parent.get(key));
      parent.put(key, value);
    }
  }

  /** Adds a variable or the like to a list, where the path leads to the list. */
  void addNamed(String path, Node parent, String name, String value) {
    rememberIfEmpty(path);
    remember(path + "/" + name, NONE);
    parent
        .sequenceAt(path.substring(path.lastIndexOf('/') + 1))
        .add(Node.mapping().put("name", name).put("value", value));
  }

  /** Adds to an annotation that is a list. */
  void addItem(Marker marker, String item) {
    String path = "metadata/annotations/" + marker.key().replace("/", ESCAPED_SLASH);
    if (!workload.listed(marker.key()).contains(item) && !replaced.get(path).isWritten()) {
      remember(path, workload.annotation(marker.key()));
    }
    Annotations.addItem(workload, marker.key(), item);
  }

  void rememberIfEmpty(String path) {
    Node node = walk(workload.pod(), path).getLast();
    if (node.isPresent() && node.isEmpty()) {
      remember(path, node);
    }
  }

  private void remember(String path, Node old) {
    replaced.put(path, old.isPresent() ? old.copy() : NONE);
  }

  void takeBack() {
    undo(workload.pod(), replaced.entries());
  }

  void save() {
    if (!replaced.isEmpty()) {
      Annotations.set(workload, Marker.REPLACED.key(), replaced.toString());
    }
  }

  /** Whether {@link #undo} will return the app to a port that the proxy took from it. */
  static boolean movedApp(Workload workload) {
    return workload.annotation(Marker.REPLACED.key()).text().contains("/env/");
  }

  /** Puts back what the annotation remembers, except in parts of the pod that have since gone. */
  static void undo(Workload workload) {
    Node saved = workload.annotation(Marker.REPLACED.key());
    Map<String, Node> old;
    try {
      old = Node.parse("", saved.text()).entries();
    } catch (UserError e) {
      throw workload.error(saved, "the annotation " + Marker.REPLACED.key() + " is not JSON");
    }
    Annotations.set(workload, Marker.REPLACED.key(), "");
    undo(workload.pod(), old);
  }

  private static void undo(Node pod, Map<String, Node> old) {
    old.forEach((path, value) -> removeIfNew(pod, path, value));
    old.forEach((path, value) -> restore(pod, path, value));
  }

  private static void removeIfNew(Node pod, String path, Node old) {
    List<Node> nodes = walk(pod, path);
    if (old.isPresent() || !nodes.getLast().isPresent()) {
      return;
    }
    String[] keys = keysOf(path);
    Node parent = nodes.get(keys.length - 1);
    parent.remove(keys[keys.length - 1]);
    parent.removeItems(nodes.getLast()::equals);
    for (int i = keys.length - 2; i >= 0; i--) {
      nodes.get(i).prune(keys[i]);
    }
  }

  private static void restore(Node pod, String path, Node old) {
    List<Node> nodes = walk(pod, path);
    if (!old.isPresent() || (old.isEmpty() && !nodes.getLast().isEmpty())) {
      return;
    }
    String[] keys = keysOf(path);
    int last = keys.length - 1;
    if (nodes.get(last).isPresent()) {
      nodes.get(last).put(keys[last], old);
    } else if (nodes.get(last - 1).isPresent() && path.matches(".*/(preStop|annotations)")) {
      nodes.get(last - 1).mappingAt(keys[last - 1]).put(keys[last], old);
    }
  }

  /** Returns the pod, and then the value at each step of a path. */
  private static List<Node> walk(Node pod, String path) {
    List<Node> nodes = new ArrayList<>(List.of(pod));
    for (String key : keysOf(path)) {
      Node parent = nodes.getLast();
      nodes.add(
          parent.items().stream()
              .filter(Container::isTcp)
              .filter(item -> Stream.of("containerPort", "name").anyMatch(k -> is(item, k, key)))
              .reduce((_, later) -> later)
              .orElse(parent.get(key)));
    }
    return nodes;
  }

  private static String[] keysOf(String path) {
    return Stream.of(path.split("/", -1))
        .map(key -> key.replace(ESCAPED_SLASH, "/"))
        .toArray(String[]::new);
  }

  private static boolean is(Node item, String field, String value) {
    return item.get(field).text().equals(value);
  }
}
