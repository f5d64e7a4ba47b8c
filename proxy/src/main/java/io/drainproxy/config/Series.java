package io.drainproxy.config;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Picks samples from Prometheus text by name and labels.
 *
 * @param optional whether a check still works when no sample matches
 */
public record Series(String name, List<Label> labels, boolean optional) {
  private static final Pattern FORM =
      Pattern.compile("([A-Za-z_:][\\w:]*)\\s*(?:\\{(.*)})?\\s*(\\??)");
  private static final Pattern LABEL =
      Pattern.compile("([A-Za-z_]\\w*)\\s*(!?=)\\s*(?:\"(.*)\"|'(.*)'|([^\"'~]*))");
  private static final String EXPECTED = "expected a series such as jobs_active{queue=\"mail\"}";

  /** A label that must have, or must not have, a value. The value keeps the format's escapes. */
  public record Label(String name, String value, boolean equal) {}

  static List<Series> parseSum(String text) {
    return Values.split(text.replaceAll("\\s+\\{", "{"), "+ \t").stream()
        .map(Series::parse)
        .toList();
  }

  private static Series parse(String text) {
    Matcher form = FORM.matcher(text);
    if (!form.matches()) {
      throw new IllegalArgumentException(EXPECTED);
    }
    List<Label> labels = new ArrayList<>();
    for (String item : Values.split(form.group(2) == null ? "" : form.group(2), ",")) {
      Matcher label = LABEL.matcher(item);
      if (!label.matches()) {
        throw new IllegalArgumentException(EXPECTED + ", with labels compared by = or !=");
      }
      int value = label.group(3) != null ? 3 : label.group(4) != null ? 4 : 5;
      labels.add(new Label(label.group(1), label.group(value), label.group(2).equals("=")));
    }
    return new Series(form.group(1), List.copyOf(labels), !form.group(3).isEmpty());
  }

  public boolean matches(String sampleName, Map<String, String> sampleLabels) {
    return name.equals(sampleName)
        && labels.stream()
            .allMatch(l -> sampleLabels.getOrDefault(l.name(), "").equals(l.value()) == l.equal());
  }
}
