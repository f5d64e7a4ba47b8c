package io.drainproxy.config;

import com.typesafe.config.ConfigException;
import com.typesafe.config.ConfigFactory;
import java.time.Duration;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Durations as people write them in a pod spec: {@code 30}, {@code 500ms}, {@code 1m30s}.
 *
 * <p>The first use of {@code BigDecimal} would cost a start 50 ms of CPU, so nothing here has one.
 */
public final class Durations {
  private static final Pattern PART = Pattern.compile("\\G(\\d+\\.?\\d*|\\.\\d+)\\s*([a-z]*)\\s*");
  private static final Duration LONGEST = Duration.ofDays(30);
  private static final String EXPECTED = "expected a duration such as 30, 30s, 500ms or 1m30s";

  private Durations() {}

  /**
   * Reads a duration; a bare number is seconds.
   *
   * @throws IllegalArgumentException with what was expected
   */
  public static Duration parse(String text) {
    String clean = text.strip().toLowerCase(Locale.ROOT);
    Matcher part = PART.matcher(clean);
    Duration sum = Duration.ZERO;
    int end = 0;
    while (part.find()) {
      if (part.group(2).isEmpty() && (end > 0 || part.end() < clean.length())) {
        throw new IllegalArgumentException(EXPECTED);
      }
      sum = sum.plus(of(part.group(1), part.group(2)));
      end = part.end();
    }
    if (end == 0 || end < clean.length()) {
      throw new IllegalArgumentException(EXPECTED);
    }
    if (sum.compareTo(LONGEST) > 0) {
      throw new IllegalArgumentException("expected at most " + LONGEST.toDays() + " days");
    }
    return sum;
  }

  /** Writes a duration in seconds, to the millisecond, in a form that {@link #parse} reads. */
  public static String format(Duration duration) {
    long millis = Math.abs(duration.toMillis());
    String decimals = "." + Long.toString(1000 + millis % 1000).substring(1);
    String sign = duration.toMillis() < 0 ? "-" : "";
    return sign + millis / 1000 + decimals.replaceFirst("\\.?0*$", "") + "s";
  }

  /** Returns a fraction of a duration. {@code Duration}'s own methods use {@code BigDecimal}. */
  public static Duration fraction(Duration whole, int numerator, int denominator) {
    return Duration.ofNanos(Math.multiplyExact(whole.toNanos(), numerator) / denominator);
  }

  /** Returns a duration in seconds, to the millisecond. */
  public static double seconds(Duration duration) {
    return duration.toMillis() / 1000.0;
  }

  private static Duration of(String number, String unit) {
    String known =
        switch (unit) {
          case "", "sec", "secs" -> "s";
          case "min", "mins" -> "m";
          default -> unit;
        };
    try {
      return ConfigFactory.parseMap(Map.of("value", number + known)).getDuration("value");
    } catch (ConfigException e) {
      throw new IllegalArgumentException(EXPECTED, e);
    }
  }
}
