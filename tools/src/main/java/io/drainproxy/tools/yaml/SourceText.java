package io.drainproxy.tools.yaml;

import org.jspecify.annotations.Nullable;

/** Finds lines and columns in a file's text, and collects edits to it from first to last. */
final class SourceText {
  private final String text;
  private final String newline;
  private final StringBuilder edited = new StringBuilder();
  private int copied;

  SourceText(String text) {
    this.text = text;
    this.newline = text.startsWith("\r\n", lineEnd(0)) ? "\r\n" : "\n";
  }

  String newline() {
    return newline;
  }

  int length() {
    return text.length();
  }

  int column(int offset) {
    int start = offset;
    while (start > 0 && !isBreak(start - 1)) {
      start--;
    }
    return offset - start;
  }

  /** Returns the offset of the line break at or after an offset. */
  int lineEnd(int offset) {
    int end = offset;
    while (end < text.length() && !isBreak(end)) {
      end++;
    }
    return end;
  }

  /** Returns the offset of the line break before an offset. */
  int previousLineEnd(int offset) {
    int start = offset - column(offset);
    return start - (text.startsWith("\r\n", start - 2) ? 2 : 1);
  }

  /** Returns the blanks from the last line break to an offset; null if anything else is there. */
  @Nullable String indentBefore(int offset) {
    int start = offset;
    while (start > 0 && (text.charAt(start - 1) == ' ' || text.charAt(start - 1) == '\t')) {
      start--;
    }
    return start > 0 && isBreak(start - 1) ? text.substring(start, offset) : null;
  }

  /** Returns the dash of a block list's next item, past any comments, anchor and tag. */
  int nextDash(int offset) {
    int at = offset;
    while (text.charAt(at) != '-') {
      at =
          switch (text.charAt(at)) {
            case '#' -> lineEnd(at);
            case '&', '!' -> wordEnd(at);
            default -> at + 1;
          };
    }
    return at;
  }

  /** Returns the anchor that a value starts with, and a space; or nothing. */
  String anchorOf(Syntax value) {
    return text.startsWith("&", value.start())
        ? text.substring(value.start(), Math.min(value.end(), wordEnd(value.start()))) + " "
        : "";
  }

  void replace(int start, int end, String replacement) {
    edited.append(text, copied, start).append(replacement);
    copied = end;
  }

  /** Takes out a document's lines, from the {@code ---} that opens it if it has one. */
  void removeDocument(Syntax document) {
    int start = document.start() - column(document.start());
    int line = start;
    while (line > copied && !text.startsWith("---", line)) {
      int end = previousLineEnd(line);
      line = end - column(end);
      if (!text.substring(line, end).matches("\\s*(#.*)?|---.*")) {
        break;
      }
    }
    int end = lineEnd(document.end());
    replace(
        line >= copied && text.startsWith("---", line) ? line : start,
        Math.min(text.length(), end + (text.startsWith("\r\n", end) ? 2 : 1)),
        "");
  }

  String result() {
    return copied == 0 ? text : edited.append(text, copied, text.length()).toString();
  }

  private int wordEnd(int offset) {
    int end = offset;
    while (end < text.length() && !Character.isWhitespace(text.charAt(end))) {
      end++;
    }
    return end;
  }

  private boolean isBreak(int offset) {
    return text.charAt(offset) == '\n' || text.charAt(offset) == '\r';
  }
}
