package io.drainproxy.tools.yaml;

import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.snakeyaml.engine.v2.common.ScalarStyle;
import tools.jackson.jr.ob.JSON;

/**
 * Writes new values in the manner of the document around them.
 *
 * @param step how far a nested mapping is indented
 * @param dashStep how far a list's dashes are indented from its key
 */
record Layout(String newline, int step, int dashStep, boolean json) {
  static final Layout JSON = new Layout("\n", 2, 2, true);

  private static final Pattern NULL = Pattern.compile("|~|null|Null|NULL");

  /** What Kubernetes, which reads YAML 1.1, takes for a boolean or a number. */
  private static final Pattern LITERAL =
      Pattern.compile(
          "(?i:true|false|yes|no|on|off|y|n|[-+]?\\.(inf|nan))"
              + "|[-+]?(0x[\\p{XDigit}_]+|0[ob][0-7_]+|(\\d[\\d_]*+\\.?\\d*+|\\.\\d+)([eE][-+]?\\d+)?)");

  private static final Pattern PLAIN =
      Pattern.compile("[A-Za-z/][\\w./@:-]*+(?<!:)|\\d++[A-Za-z]{1,2}");

  static boolean isNull(String plain) {
    return plain.length() <= 4 && NULL.matcher(plain).matches();
  }

  static boolean isLiteral(String plain) {
    // This is asked of every key and value, and most are words too long to be "false".
    boolean word = plain.length() > "false".length() && Character.isLetter(plain.charAt(0));
    return !word && (isNull(plain) || LITERAL.matcher(plain).matches());
  }

  /** Takes the layout from the first examples that a document gives. */
  static Layout of(SourceText source, Syntax root) {
    if (root instanceof Syntax.Sequence list && list.flow() && !list.items().isEmpty()) {
      return ofFlow(source, list.items().getFirst());
    }
    if (root instanceof Syntax.Mapping mapping && mapping.flow()) {
      return ofFlow(source, mapping);
    }
    int step = stepOf(source, root, false);
    int dashStep = stepOf(source, root, true);
    return new Layout(source.newline(), step < 1 ? 2 : step, dashStep < 0 ? 2 : dashStep, false);
  }

  private static Layout ofFlow(SourceText source, Syntax first) {
    if (!(first instanceof Syntax.Mapping mapping) || mapping.entries().isEmpty()) {
      return JSON;
    }
    Syntax.Scalar key = mapping.entries().getFirst().key();
    String inner = source.indentBefore(key.start());
    String outer = source.indentBefore(mapping.start());
    int step = inner == null ? 2 : inner.length() - (outer == null ? 0 : outer.length());
    return new Layout(
        source.newline(), Math.max(step, 1), 2, key.style() == ScalarStyle.DOUBLE_QUOTED);
  }

  private static int stepOf(SourceText source, Syntax parent, boolean ofDashes) {
    if (!(parent instanceof Syntax.Mapping mapping) || mapping.flow()) {
      return -1;
    }
    for (Syntax.Entry entry : mapping.entries()) {
      int column = source.column(entry.key().start());
      int step =
          switch (entry.value()) {
            case Syntax.Sequence list when ofDashes && !list.flow() ->
                source.column(source.nextDash(list.start())) - column;
            case Syntax.Mapping child when !ofDashes && !child.flow() ->
                source.column(child.entries().getFirst().key().start()) - column;
            default -> stepOf(source, entry.value(), ofDashes);
          };
      if (step >= 0) {
        return step;
      }
    }
    return -1;
  }

  String lineAt(int column) {
    return newline + " ".repeat(column);
  }

  /** Writes a value that starts at a column of a line already begun. */
  String block(Node node, int column) {
    if (fitsOneLine(node)) {
      return flow(node, null);
    }
    List<String> lines =
        node.kind() == Node.Kind.SEQUENCE
            ? node.items().stream().map(item -> blockItem(item, column)).toList()
            : node.entries().entrySet().stream()
                .map(entry -> blockEntry(entry.getKey(), entry.getValue(), column))
                .toList();
    return String.join(lineAt(column), lines);
  }

  String blockItem(Node item, int column) {
    return "- " + block(item, column + 2);
  }

  String blockEntry(String key, Node value, int column) {
    return string(key) + afterKey(value, column);
  }

  /** Writes the colon and the value of a key that stands at a column. */
  String afterKey(Node value, int column) {
    if (value.kind() == Node.Kind.NULL) {
      return (": " + value.nullSpelling()).stripTrailing();
    }
    if (fitsOneLine(value)) {
      return ": " + flow(value, null);
    }
    int inner = column + (value.kind() == Node.Kind.SEQUENCE ? dashStep : step);
    return ":" + lineAt(inner) + block(value, inner);
  }

  private static boolean fitsOneLine(Node node) {
    return node.entries().isEmpty()
        && node.items().stream()
            .allMatch(item -> item.entries().isEmpty() && item.items().isEmpty());
  }

  /**
   * Writes a value with brackets.
   *
   * @param indent that of the value's first line, or null to write one line
   */
  String flow(Node node, @Nullable String indent) {
    String inner = indent == null ? null : deeper(indent);
    return switch (node.kind()) {
      case STRING -> string(node.text());
      case LITERAL -> node.text();
      case NULL, MISSING -> "null";
      case SEQUENCE ->
          bracket("[", node.items().stream().map(item -> flow(item, inner)).toList(), "]", indent);
      case MAPPING ->
          bracket(
              "{",
              node.entries().entrySet().stream()
                  .map(entry -> flowEntry(entry.getKey(), entry.getValue(), inner))
                  .toList(),
              "}",
              indent);
    };
  }

  String flowEntry(String key, Node value, @Nullable String indent) {
    return string(key) + ": " + flow(value, indent);
  }

  private String bracket(String open, List<String> parts, String close, @Nullable String indent) {
    if (indent == null || parts.isEmpty()) {
      return open + String.join(", ", parts) + close;
    }
    String line = newline + deeper(indent);
    return parts.stream()
        .collect(Collectors.joining("," + line, open + line, newline + indent + close));
  }

  private String deeper(String indent) {
    return indent + (indent.startsWith("\t") ? "\t" : " ".repeat(step));
  }

  /** Writes a scalar in the quotes of the one that it replaces, where they suit it. */
  String scalar(Node node, ScalarStyle style) {
    if (node.isString() && style == ScalarStyle.DOUBLE_QUOTED) {
      return doubleQuoted(node.text());
    }
    if (node.isString() && style == ScalarStyle.SINGLE_QUOTED && isPrintable(node.text())) {
      return singleQuoted(node.text());
    }
    return flow(node, null);
  }

  private String string(String text) {
    if (!json && PLAIN.matcher(text).matches() && !isLiteral(text)) {
      return text;
    }
    return !json && text.contains("\"") && isPrintable(text)
        ? singleQuoted(text)
        : doubleQuoted(text);
  }

  private static boolean isPrintable(String text) {
    return text.chars().noneMatch(Layout::needsEscape);
  }

  private static boolean needsEscape(int c) {
    return Character.isISOControl(c) || c == 0x2028 || c == 0x2029 || c == 0xFEFF || c >= 0xFFFE;
  }

  private static String singleQuoted(String text) {
    return "'" + text.replace("'", "''") + "'";
  }

  /** Uses only the escapes that JSON and YAML share. */
  private static String doubleQuoted(String text) {
    StringBuilder quoted = new StringBuilder("\"");
    for (int i = 0; i < text.length(); i++) {
      char c = text.charAt(i);
      switch (c) {
        case '"', '\\' -> quoted.append('\\').append(c);
        case '\n' -> quoted.append("\\n");
        default -> quoted.append(needsEscape(c) ? "\\u%04x".formatted((int) c) : c);
      }
    }
    return quoted.append('"').toString();
  }
}
