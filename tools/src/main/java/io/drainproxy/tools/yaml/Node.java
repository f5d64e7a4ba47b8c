package io.drainproxy.tools.yaml;

import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A value that can be changed. Aliases and merge keys are expanded into copies, so a change affects
 * one place only. Reading never fails: what is not there is an absent node, placed at its parent.
 * Two nodes are equal when they mean the same, however they were written.
 */
public final class Node {
  enum Kind {
    STRING,
    /** A number or a boolean. */
    LITERAL,
    NULL,
    MISSING,
    MAPPING,
    SEQUENCE
  }

  private final Kind kind;
  private final String text;
  private final Map<String, Node> entries;
  private final List<Node> items;
  private final Place place;
  private final @Nullable Syntax origin;

  private Node(Kind kind, String text, Place place, @Nullable Syntax origin) {
    this.kind = kind;
    this.text = text;
    this.entries =
        kind == Kind.MAPPING ? LinkedHashMap.newLinkedHashMap(2) : Collections.emptyMap();
    this.items = kind == Kind.SEQUENCE ? new ArrayList<>(1) : Collections.emptyList();
    this.place = place;
    this.origin = origin;
  }

  public static Node of(String text) {
    return new Node(Kind.STRING, text, Place.NOWHERE, null);
  }

  public static Node of(int number) {
    return new Node(Kind.LITERAL, Integer.toString(number), Place.NOWHERE, null);
  }

  public static Node of(boolean flag) {
    return new Node(Kind.LITERAL, Boolean.toString(flag), Place.NOWHERE, null);
  }

  public static Node mapping() {
    return new Node(Kind.MAPPING, "", Place.NOWHERE, null);
  }

  public static Node of(List<String> words) {
    Node list = sequence();
    words.forEach(word -> list.add(of(word)));
    return list;
  }

  public static Node sequence() {
    return new Node(Kind.SEQUENCE, "", Place.NOWHERE, null);
  }

  /** Reads one value; the name stands for the file in an error. */
  public static Node parse(String name, String yaml) {
    List<Node> documents = new YamlFile(name, yaml).documents();
    return documents.isEmpty() ? mapping() : documents.getFirst();
  }

  static Node from(Syntax syntax) {
    return from(syntax, syntax, syntax.place());
  }

  private static Node from(Syntax syntax, Syntax origin, Place place) {
    return switch (syntax) {
      case Syntax.Alias alias -> from(alias.target(), origin, place);
      case Syntax.Scalar s when s.string() -> new Node(Kind.STRING, s.text(), place, origin);
      case Syntax.Scalar s when Layout.isNull(s.text()) -> new Node(Kind.NULL, "", place, origin);
      case Syntax.Scalar s -> new Node(Kind.LITERAL, s.text(), place, origin);
      case Syntax.Sequence sequence -> {
        Node node = new Node(Kind.SEQUENCE, "", place, origin);
        sequence.items().forEach(item -> node.items.add(from(item)));
        yield node;
      }
      case Syntax.Mapping mapping -> {
        Node node = new Node(Kind.MAPPING, "", place, origin);
        for (Syntax.Entry entry : mapping.entries()) {
          Node value = from(entry.value(), entry.value(), entry.key().place());
          if (entry.merges()) {
            node.inherit(value);
          } else {
            node.entries.put(entry.key().text(), value);
          }
        }
        yield node;
      }
    };
  }

  /** Takes the entries that this mapping lacks from a mapping, or from a list of them. */
  void inherit(Node merged) {
    merged.entries.forEach(entries::putIfAbsent);
    merged.items.forEach(this::inherit);
  }

  /** Returns the value at the end of a path of keys. */
  public Node get(String... path) {
    Node node = this;
    for (String key : path) {
      Node child = node.entries.get(key);
      if (child == null) {
        return new Node(Kind.MISSING, "", node.place, null);
      }
      node = child;
    }
    return node;
  }

  /** Returns the last item whose {@code name} is this: the one that Kubernetes would use. */
  public Node named(String name) {
    return items.reversed().stream()
        .filter(item -> item.get("name").text.equals(name))
        .findFirst()
        .orElseGet(() -> new Node(Kind.MISSING, "", place, null));
  }

  /** Whether there is a value other than null. */
  public boolean isPresent() {
    return kind != Kind.MISSING && kind != Kind.NULL;
  }

  /** Whether the key is there at all, even with null. */
  public boolean isWritten() {
    return kind != Kind.MISSING;
  }

  /** Whether this is absent, null, or a collection of nothing. */
  public boolean isEmpty() {
    return kind != Kind.STRING && kind != Kind.LITERAL && entries.isEmpty() && items.isEmpty();
  }

  public boolean isString() {
    return kind == Kind.STRING;
  }

  /** Kubernetes reads YAML 1.1, in which {@code yes} and {@code on} are true as well. */
  public boolean isTrue() {
    return kind == Kind.LITERAL && text.matches("(?i)true|yes|y|on");
  }

  /** Returns a scalar's text; for anything else, nothing. */
  public String text() {
    return text;
  }

  /** Returns a scalar's text, or another if there is none. */
  public String textOr(String other) {
    return text.isEmpty() ? other : text;
  }

  /** Returns how a null was written: as {@code null}, as {@code ~}, or as nothing. */
  public String nullSpelling() {
    return origin instanceof Syntax.Scalar scalar ? scalar.text() : "";
  }

  /** Returns a whole number that is not negative, quoted or not. */
  public Optional<Integer> integer() {
    boolean digits =
        !text.isEmpty() && text.length() < 10 && text.chars().allMatch(c -> c >= '0' && c <= '9');
    return digits ? Optional.of(Integer.parseInt(text)) : Optional.empty();
  }

  public Map<String, Node> entries() {
    return Collections.unmodifiableMap(entries);
  }

  /** Returns the keys of a mapping as strings, each with its place. */
  public List<Node> keys() {
    return entries.entrySet().stream()
        .map(entry -> new Node(Kind.STRING, entry.getKey(), entry.getValue().place, null))
        .toList();
  }

  public List<Node> items() {
    return Collections.unmodifiableList(items);
  }

  /** Returns where this was read: for the value of a key, the key's line. */
  public Place place() {
    return place;
  }

  /** Sets a key of this mapping, and returns the mapping. */
  public Node put(String key, Node value) {
    require(Kind.MAPPING).entries.put(key, value);
    return this;
  }

  public Node put(String key, String value) {
    return put(key, of(value));
  }

  public Node put(String key, int value) {
    return put(key, of(value));
  }

  /** Appends to this list, and returns the list. */
  public Node add(Node item) {
    require(Kind.SEQUENCE).items.add(item);
    return this;
  }

  /** Puts an item into this list, at its end if the list is shorter than the index. */
  public void insert(int index, Node item) {
    require(Kind.SEQUENCE).items.add(Math.min(index, items.size()), item);
  }

  /** Returns an action that takes back every later change to this value and to those in it. */
  public Runnable checkpoint() {
    Map<String, Node> oldEntries = new LinkedHashMap<>(entries);
    List<Node> oldItems = List.copyOf(items);
    List<Runnable> inner =
        Stream.concat(entries.values().stream(), items.stream()).map(Node::checkpoint).toList();
    return () -> {
      if (kind == Kind.MAPPING) {
        entries.clear();
        entries.putAll(oldEntries);
      } else if (kind == Kind.SEQUENCE) {
        items.clear();
        items.addAll(oldItems);
      }
      inner.forEach(Runnable::run);
    };
  }

  public void remove(String key) {
    entries.remove(key);
  }

  public void removeItems(Predicate<Node> unwanted) {
    items.removeIf(unwanted);
  }

  /** Removes a key whose value is a collection of nothing. */
  public void prune(String key) {
    if (get(key).isPresent() && get(key).isEmpty()) {
      remove(key);
    }
  }

  /** Returns the mapping under a key, adding it if need be. */
  public Node mappingAt(String key) {
    return childOr(key, mapping());
  }

  /** Returns the list under a key, adding it if need be. */
  public Node sequenceAt(String key) {
    return childOr(key, sequence());
  }

  private Node childOr(String key, Node fresh) {
    if (!get(key).isPresent()) {
      put(key, fresh);
    }
    return get(key).require(fresh.kind);
  }

  private Node require(Kind wanted) {
    if (kind != wanted) {
      throw place.error("expected " + (wanted == Kind.MAPPING ? "keys and values" : "a list"));
    }
    return this;
  }

  public Node copy() {
    Node copy = new Node(kind, text, place, null);
    entries.forEach((key, value) -> copy.entries.put(key, value.copy()));
    items.forEach(item -> copy.items.add(item.copy()));
    return copy;
  }

  Kind kind() {
    return kind;
  }

  @Nullable Syntax origin() {
    return origin;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Node node
        && kind == node.kind
        && text.equals(node.text)
        && entries.equals(node.entries)
        && items.equals(node.items);
  }

  @Override
  public int hashCode() {
    return Objects.hash(kind, text, entries, items);
  }

  /** Returns the value as one line of JSON. */
  @Override
  public String toString() {
    return Layout.JSON.flow(this, null);
  }
}
