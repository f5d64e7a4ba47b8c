package io.drainproxy.tools.install;

import io.drainproxy.tools.yaml.Node;
import java.util.Collection;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.stream.Collectors;

/** Writes values as CEL, with expressions in place of the parts that depend on the pod. */
final class Cel {
  private static final int LINE_LENGTH = 100;

  private final IdentityHashMap<Node, String> expressions = new IdentityHashMap<>();
  private final IdentityHashMap<Node, String> conditions = new IdentityHashMap<>();

  /** Returns a string in printable ASCII, so that no text can end it or the YAML around it. */
  static String string(String text) {
    return text.codePoints().mapToObj(Cel::escaped).collect(Collectors.joining("", "\"", "\""));
  }

  static String strings(Collection<String> texts) {
    return list(texts.stream().map(Cel::string).toList());
  }

  /** Returns a list of values that are CEL already. */
  static String list(Collection<?> values) {
    StringBuilder list = new StringBuilder();
    for (Object value : values) {
      boolean full = list.length() - list.lastIndexOf("\n") > LINE_LENGTH;
      list.append(list.isEmpty() ? "" : full ? ",\n  " : ", ").append(value);
    }
    return "[" + list + "]";
  }

  /** Returns a regular expression that must match the whole of a text, as it must in Java. */
  static String wholeMatch(Object pattern) {
    return string("^(?:" + pattern + ")$");
  }

  /** Has a part of a value written as an expression. */
  void compute(Node part, String expression) {
    expressions.put(part, expression);
  }

  /** Has a part of a value left out unless a condition holds. */
  void onlyIf(Node part, String condition) {
    conditions.put(part, condition);
  }

  String write(Node value) {
    String expression = expressions.get(value);
    if (expression != null) {
      return expression;
    }
    if (!value.items().isEmpty()) {
      return bracket("[", value.items().stream().map(item -> member("", item)).toList(), "]");
    }
    if (!value.entries().isEmpty()) {
      List<String> entries =
          value.entries().entrySet().stream()
              .map(entry -> member(string(entry.getKey()) + ": ", entry.getValue()))
              .toList();
      return bracket("{", entries, "}");
    }
    return value.isString() ? string(value.text()) : value.toString();
  }

  /** Kubernetes wants the members of a map or a list to have one type, so each is dyn. */
  private String member(String key, Node value) {
    String written = "dyn(" + write(value) + ")";
    String condition = conditions.get(value);
    return condition == null
        ? key + written
        : "?%s(%s ? optional.of(%s) : optional.none())".formatted(key, condition, written);
  }

  private static String bracket(String open, List<String> members, String close) {
    String line = String.join(", ", members);
    return line.length() <= LINE_LENGTH
        ? open + line + close
        : open + ("\n" + String.join(",\n", members)).replace("\n", "\n  ") + close;
  }

  private static String escaped(int c) {
    if (c == '"' || c == '\\') {
      return "\\" + (char) c;
    }
    return c >= ' ' && c <= '~' ? Character.toString(c) : "\\U%08x".formatted(c);
  }
}
