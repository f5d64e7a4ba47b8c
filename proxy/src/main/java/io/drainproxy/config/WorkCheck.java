package io.drainproxy.config;

import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A URL that says how much background work the app has left.
 *
 * @param series what to sum from Prometheus text; empty when the answer is a plain number
 */
public record WorkCheck(String name, Endpoint endpoint, List<Series> series) {
  private static final Pattern FORM = Pattern.compile("(?:([\\w.-]+)\\s*=\\s*)?(\\S+)\\s*(.*)");

  static WorkCheck parse(String text, Optional<Integer> appPort) {
    Matcher form = FORM.matcher(text);
    if (!form.matches()) {
      throw new IllegalArgumentException("expected [NAME=]URL [SERIES + SERIES ...]");
    }
    Endpoint endpoint = Endpoint.parse(form.group(2), appPort);
    List<Series> series =
        Values.split(form.group(3).replaceAll("\\s+\\{", "{"), "+ \t").stream()
            .map(Series::parse)
            .toList();
    return new WorkCheck(form.group(1) == null ? endpoint.path() : form.group(1), endpoint, series);
  }
}
