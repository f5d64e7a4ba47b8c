package io.drainproxy.tools.drill;

import io.drainproxy.tools.remote.Fields;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.LongStream;

/** Both runs as bars on one time axis, which starts at the pod's deletion. */
final class Timeline {
  private static final String LABEL = "%-24s";
  private static final int TICKS = 6;
  private static final int TICK_WIDTH = 8;
  private static final int WIDTH = TICKS * TICK_WIDTH;

  private final Style style;
  private final long tickSeconds;
  private final List<String> lines = new ArrayList<>();

  private Timeline(Style style, double longest) {
    this.style = style;
    tickSeconds =
        LongStream.iterate(1, power -> power * 10)
            .flatMap(power -> LongStream.of(power, 2 * power, 3 * power, 5 * power))
            .filter(step -> step * TICKS >= longest)
            .findFirst()
            .orElseThrow();
  }

  static List<String> lines(Comparison result, Style style) {
    double lag = Stopwatch.secondsOf(result.plan().lag());
    double lastPod = Math.max(result.bare().podGone(), result.proxied().podGone());
    Timeline timeline = new Timeline(style, Math.max(lag, lastPod));
    timeline.axis();
    timeline.bar("  Balancer still routes", 0, lag, style::notable);
    timeline.run("Bare", result.bare());
    timeline.run("Proxied", result.proxied());
    return timeline.lines;
  }

  private void axis() {
    StringBuilder axis = new StringBuilder();
    for (int tick = 0; tick <= TICKS; tick++) {
      axis.append(" ".repeat(tick * TICK_WIDTH - axis.length())).append(tick * tickSeconds + "s");
    }
    lines.add(style.bold(LABEL.formatted("Timeline")) + style.faint(axis.toString()));
  }

  private void run(String name, Run run) {
    bar("  " + name + ": app alive", 0, run.appGone(), style::good);
    Fields phases = run.report().object("phase_seconds");
    double start = 0;
    for (String phase : List.of("settling", "draining", "stopping")) {
      if (phases.has(phase)) {
        bar("    " + phase, start, phases.number(phase), style::accent);
        start += phases.number(phase);
      }
    }
    if (run.tally().lost() > 0) {
      StringBuilder marks = new StringBuilder(" ".repeat(WIDTH));
      run.tally().losses().forEach(loss -> marks.setCharAt(column(loss.seconds()), '×'));
      lines.add(LABEL.formatted("    requests lost") + style.bad(marks.toString().stripTrailing()));
    }
  }

  private void bar(String label, double start, double seconds, UnaryOperator<String> colour) {
    int from = column(start);
    int length = column(start + seconds) - from;
    String bar = colour.apply(length == 0 ? "▏" : "█".repeat(length));
    lines.add(LABEL.formatted(label) + " ".repeat(from) + bar + " " + Stopwatch.format(seconds));
  }

  private int column(double seconds) {
    return Math.clamp(Math.round(seconds / tickSeconds * TICK_WIDTH), 0, WIDTH - 1);
  }
}
