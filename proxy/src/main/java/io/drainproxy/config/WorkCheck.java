package io.drainproxy.config;

import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A URL that says how much background work the app has left.
 *
 * @param series what to sum from Prometheus text; empty when the answer is a plain number
 * @param blindSpots the work that this check is known to miss
 */
public record WorkCheck(
    String name, Endpoint endpoint, List<Series> series, List<BlindSpot> blindSpots) {
  private static final Pattern FORM = Pattern.compile("(?:([\\w.-]+)\\s*=\\s*)?(\\S+)\\s*(.*)");

  /** Applies to an answer that has one of the {@code signs}, and none of the {@code remedies}. */
  public record BlindSpot(List<Series> signs, List<Series> remedies, String advice) {
    BlindSpot(String signs, String remedies, String advice) {
      this(Series.parseSum(signs), Series.parseSum(remedies), advice);
    }
  }

  static WorkCheck parse(String text, Optional<Integer> appPort, List<BlindSpot> blindSpots) {
    Matcher form = FORM.matcher(text);
    if (!form.matches()) {
      throw new IllegalArgumentException("expected [NAME=]URL [SERIES + SERIES ...]");
    }
    Endpoint endpoint = Endpoint.parse(form.group(2), appPort);
    String name = form.group(1) == null ? endpoint.path() : form.group(1);
    return new WorkCheck(name, endpoint, Series.parseSum(form.group(3)), blindSpots);
  }
}
