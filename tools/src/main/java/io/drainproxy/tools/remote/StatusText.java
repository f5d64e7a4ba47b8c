package io.drainproxy.tools.remote;

import java.util.ArrayList;
import java.util.List;

/** Lays out {@code /status} for people. */
final class StatusText {
  private static final String HOLDER = "  %7s  %-12s  %-5s  %-15s  %s";

  private StatusText() {}

  static List<String> lines(Fields status) {
    List<String> lines = new ArrayList<>();
    lines.add(row("Phase", phase(status)));
    lines.add(row("Connections", status.text("connections")));
    lines.add(row("In flight", status.object("in_flight").counts()));
    if (!status.object("pending_work").names().isEmpty()) {
      lines.add(row("Pending work", status.object("pending_work").counts()));
    }
    if (status.has("last_drain")) {
      lines.addAll(lastDrain(status.object("last_drain")));
    }
    List<Fields> holding = status.objects("holding");
    if (!holding.isEmpty()) {
      lines.add("");
      lines.add(HOLDER.formatted("AGE", "KIND", "PORT", "CLIENT", "REQUEST"));
      holding.forEach(holder -> lines.add(holder(holder)));
    }
    return lines;
  }

  private static String phase(Fields status) {
    if (!status.has("trigger")) {
      return status.text("phase");
    }
    return "%s (started by %s %s ago, %s left)"
        .formatted(
            status.text("phase"),
            status.text("trigger"),
            status.seconds("elapsed_seconds"),
            status.seconds("time_left_seconds"));
  }

  private static List<String> lastDrain(Fields report) {
    List<String> lines = new ArrayList<>();
    lines.add(
        row(
            "Last drain",
            "%s after %s; late requests: %s; cut: %s"
                .formatted(
                    report.text("outcome"),
                    report.seconds("seconds"),
                    report.text("late_requests"),
                    report.object("cut").counts())));
    report.texts("advice").forEach(advice -> lines.add(row("Advice", advice)));
    return lines;
  }

  private static String holder(Fields holder) {
    return HOLDER
        .formatted(
            holder.seconds("age_seconds"),
            holder.text("kind"),
            holder.text("port"),
            holder.text("client"),
            holder.text("method") + " " + holder.text("path"))
        .stripTrailing();
  }

  private static String row(String label, String value) {
    return "%-14s%s".formatted(label, value);
  }
}
