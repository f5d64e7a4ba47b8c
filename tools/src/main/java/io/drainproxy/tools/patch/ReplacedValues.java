package io.drainproxy.tools.patch;

import io.drainproxy.config.UserError;
import io.drainproxy.tools.objects.Container;
import io.drainproxy.tools.objects.Marker;
import io.drainproxy.tools.objects.Workload;
import io.drainproxy.tools.yaml.Node;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Remembers, in an annotation, the values that injection overwrites and that nothing else could
 * bring back. Its JSON maps a path in the pod or Service to the old value, or to null if there was
 * none. A path picks an item of a list by its name, and a port by its number.
 */
final class ReplacedValues {
  private static final String ESCAPED_SLASH = "~1";

  /** The key that marks a null which was written out, with its spelling. Helm leaves many. */
  private static final String WRITTEN_NULL = "(null)";

  private static final Node NONE = Node.parse("", "null");

  private final Node root;

  private final Node replaced;

  /** Takes a pod or a Service, and goes on from what its annotation holds. */
  ReplacedValues(Node root) {
    this.root = root;
    this.replaced = parse(annotation(Marker.REPLACED.key())).copy();
  }

  private static Node parse(Node saved) {
    try {
      return saved.isPresent() ? Node.parse("", saved.text()) : Node.mapping();
    } catch (UserError e) {
      throw saved.place().error("the annotation " + Marker.REPLACED.key() + " is not JSON");
    }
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

  /** Adds an item that has a name to a list, where the path leads to the list. */
  void addNamed(String path, Node parent, Node item) {
    rememberIfEmpty(path);
    remember(path + "/" + item.get("name").text(), Node.sequence().named(""));
    parent.sequenceAt(path.substring(path.lastIndexOf('/') + 1)).add(item);
  }

  /** Sets an annotation, and remembers its old value even if that is the same. */
  void annotate(String key, String value) {
    remember(annotationPath(key), annotation(key));
    annotateUnrecorded(key, value);
  }

  /** Sets an annotation, or removes it if the value is empty. */
  void annotateUnrecorded(String key, String value) {
    if (!value.isEmpty()) {
      rememberIfEmpty("metadata");
      rememberIfEmpty("metadata/annotations");
      root.mappingAt("metadata").mappingAt("annotations").put(key, value);
    } else if (annotation(key).isWritten()) {
      root.get("metadata", "annotations").remove(key);
      root.get("metadata").prune("annotations");
      root.prune("metadata");
    }
  }

  static String annotationPath(String key) {
    return "metadata/annotations/" + key.replace("/", ESCAPED_SLASH);
  }

  boolean remembers(String path) {
    return replaced.get(path).isWritten();
  }

  /** Written as {} or [], a collection would otherwise be gone after an uninject. */
  void rememberIfEmpty(String path) {
    Node node = walk(root, path).getLast();
    if (node.isWritten() && node.isEmpty()) {
      remember(path, node);
    }
  }

  private void remember(String path, Node old) {
    if (!remembers(path)) {
      Node absent = old.isWritten() ? Node.mapping().put(WRITTEN_NULL, old.nullSpelling()) : NONE;
      replaced.put(path, old.isPresent() ? old.copy() : absent);
    }
  }

  private Node annotation(String key) {
    return root.get("metadata", "annotations", key);
  }

  void save() {
    if (!replaced.isEmpty()) {
      rememberIfEmpty("metadata");
      rememberIfEmpty("metadata/annotations");
      annotateUnrecorded(Marker.REPLACED.key(), replaced.toString());
    }
  }

  /** Returns the app's variables that were set to move it off a port that the proxy took. */
  List<Node> movers() {
    return replaced.entries().keySet().stream()
        .filter(path -> path.matches("spec/\\w+/[^/]+/env/.+"))
        .map(path -> walk(root, path.replaceFirst("(/env/[^/]+)/value$", "$1")).getLast())
        .filter(Node::isPresent)
        .toList();
  }

  /** Whether injection has moved the app off a port, so that the proxy could take its number. */
  static boolean hasMovedApp(Workload workload) {
    return !new ReplacedValues(workload.pod()).movers().isEmpty();
  }

  /** Puts every value back, except in parts of the pod that have since gone. */
  void undo() {
    annotateUnrecorded(Marker.REPLACED.key(), "");
    Map<String, Node> old = replaced.entries();
    old.forEach((path, value) -> removeIfNew(root, path, value));
    old.forEach((path, value) -> restore(root, path, value));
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

  private static void restore(Node pod, String path, Node saved) {
    List<Node> nodes = walk(pod, path);
    Node spelling = saved.get(WRITTEN_NULL);
    Node old = spelling.isPresent() ? Node.parse("", "key: " + spelling.text()).get("key") : saved;
    // What the user has put into an empty collection since then stays.
    boolean filled = !nodes.getLast().entries().isEmpty() || !nodes.getLast().items().isEmpty();
    if (!saved.isPresent() || (old.isEmpty() && filled)) {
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
              .filter(
                  item ->
                      Stream.of("containerPort", "port", "name").anyMatch(k -> is(item, k, key)))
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
