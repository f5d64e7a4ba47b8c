package io.drainproxy.app;

import io.drainproxy.config.Series;
import io.drainproxy.config.WorkCheck;
import io.netty.buffer.ByteBuf;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads how much work is left from a check's answer, a line at a time and within fixed limits. */
final class WorkCountReader {
  private static final long LONGEST_ANSWER = 64L << 20;
  private static final int LONGEST_LINE = 64 << 10;
  private static final Duration LONGEST_TIME = Duration.ofSeconds(10);
  private static final Pattern NUMBER =
      Pattern.compile("\\+?(\\d+\\.?\\d*|\\.\\d+)([eE][+-]?\\d+)?");
  private static final Pattern SAMPLE =
      Pattern.compile(
          "([\\w:]+)\\s*+(?:\\{(.*?)}\\s*+)?([^\\s\"}]+)(?:\\s+[\\d.eE+-]+)?(?:\\s+#.*)?");
  private static final Pattern LABEL =
      Pattern.compile("(\\w+)\\s*=\\s*\"((?:[^\"\\\\]++|\\\\.)*+)\"");

  /** How much work is left, and why there may be more. */
  record Count(double value, Optional<String> blindSpot) {
    @Override
    public String toString() {
      return value + blindSpot.map(advice -> ", but " + advice).orElse("");
    }
  }

  private final WorkCheck check;
  private final List<Series> watched;
  private final Set<Series> seen = new HashSet<>();
  private final ByteArrayOutputStream buffer = new ByteArrayOutputStream();
  private final long deadline = System.nanoTime() + LONGEST_TIME.toNanos();
  private long total;
  private double sum;
  private int numbers;

  /** Sums the check's series in Prometheus text or, given none, reads a plain number. */
  WorkCountReader(WorkCheck check) {
    this.check = check;
    this.watched = new ArrayList<>(check.series());
    for (WorkCheck.BlindSpot spot : check.blindSpots()) {
      watched.addAll(spot.signs());
      watched.addAll(spot.remedies());
    }
  }

  void take(ByteBuf piece) throws IOException {
    total += piece.readableBytes();
    while (piece.isReadable()) {
      int length = piece.bytesBefore((byte) '\n');
      piece.readBytes(buffer, length < 0 ? piece.readableBytes() : length + 1);
      if (total > LONGEST_ANSWER || buffer.size() > LONGEST_LINE) {
        throw new IOException("the answer is over 64 MiB, or has a line over 64 KiB");
      }
      if (length >= 0) {
        endLine();
      }
    }
    if (System.nanoTime() - deadline > 0) {
      throw new IOException("the answer took over " + LONGEST_TIME.toSeconds() + "s");
    }
  }

  private void endLine() throws IOException {
    String line = buffer.toString(StandardCharsets.UTF_8).strip();
    buffer.reset();
    if (line.isEmpty()) {
      return;
    }
    if (watched.isEmpty()) {
      if (++numbers > 1 || !NUMBER.matcher(line).matches()) {
        throw new IOException("the answer is not a plain number; for Prometheus text, name series");
      }
      sum = Double.parseDouble(line);
    } else if (watched.stream().anyMatch(wanted -> isSampleOf(wanted, line))) {
      addSample(line);
    }
  }

  private static boolean isSampleOf(Series wanted, String line) {
    int end = wanted.name().length();
    return line.startsWith(wanted.name())
        && (end == line.length() || " \t{".indexOf(line.charAt(end)) >= 0);
  }

  private void addSample(String line) throws IOException {
    Matcher sample = SAMPLE.matcher(line);
    if (!sample.matches()) {
      throw new IOException("a line of a wanted series is not Prometheus text");
    }
    Map<String, String> labels = new HashMap<>();
    for (Matcher label = LABEL.matcher(String.valueOf(sample.group(2))); label.find(); ) {
      labels.put(label.group(1), label.group(2));
    }
    List<Series> matching =
        watched.stream().filter(s -> s.matches(sample.group(1), labels)).toList();
    seen.addAll(matching);
    if (matching.stream().noneMatch(check.series()::contains)) {
      return;
    }
    if (!NUMBER.matcher(sample.group(3)).matches()) {
      throw new IOException("a sample of " + sample.group(1) + " is not a number of zero or more");
    }
    sum += Double.parseDouble(sample.group(3));
    numbers++;
  }

  /** Ends the answer, or throws the reason why it is no count. */
  Count result() throws IOException {
    endLine();
    for (Series wanted : check.series()) {
      if (!wanted.optional() && !seen.contains(wanted)) {
        throw new IOException("the answer has no matching sample of " + wanted.name());
      }
    }
    if (numbers == 0) {
      throw new IOException(watched.isEmpty() ? "the answer is empty" : "no series is present");
    }
    if (Double.isInfinite(sum)) {
      throw new IOException("the count is infinite");
    }
    return new Count(
        sum,
        check.blindSpots().stream()
            .filter(spot -> spot.signs().stream().anyMatch(seen::contains))
            .filter(spot -> spot.remedies().stream().noneMatch(seen::contains))
            .map(WorkCheck.BlindSpot::advice)
            .findFirst());
  }
}
