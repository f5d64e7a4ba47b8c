package io.drainproxy.benchmarks;

import java.util.Collections;
import java.util.List;

/** A Markdown table, built row by row. */
final class Table {
  private final StringBuilder text = new StringBuilder();

  Table(List<String> headings) {
    row(headings);
    row(Collections.nCopies(headings.size(), "---"));
  }

  void row(List<String> cells) {
    text.append("| ").append(String.join(" | ", cells)).append(" |\n");
  }

  @Override
  public String toString() {
    return text.toString();
  }
}
