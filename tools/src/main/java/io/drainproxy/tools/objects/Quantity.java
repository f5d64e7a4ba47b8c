package io.drainproxy.tools.objects;

import io.drainproxy.tools.yaml.Node;
import java.math.BigDecimal;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** An amount of CPU or memory, as Kubernetes writes it: {@code 50m}, {@code 0.5}, {@code 64Mi}. */
public record Quantity(String text, BigDecimal value) implements Comparable<Quantity> {
  private static final Pattern FORM =
      Pattern.compile(
          "\\+?((?:\\d{1,20}\\.?\\d{0,9}|\\.\\d{1,9})(?:[eE]\\d{1,2})?)(m|k|Ki|[MGT]i?)?");

  public static Optional<Quantity> parse(String text) {
    Matcher form = FORM.matcher(text.strip());
    if (!form.matches()) {
      return Optional.empty();
    }
    return Optional.of(
        new Quantity(text.strip(), new BigDecimal(form.group(1)).multiply(unit(form))));
  }

  public static Optional<Quantity> of(Node value) {
    return parse(value.text());
  }

  private static BigDecimal unit(Matcher form) {
    String suffix = form.group(2);
    if (suffix == null) {
      return BigDecimal.ONE;
    }
    if (suffix.equals("m")) {
      return new BigDecimal("0.001");
    }
    int power = "KMGT".indexOf(Character.toUpperCase(suffix.charAt(0))) + 1;
    return BigDecimal.valueOf(suffix.endsWith("i") ? 1024 : 1000).pow(power);
  }

  public boolean exceeds(Quantity other) {
    return compareTo(other) > 0;
  }

  @Override
  public int compareTo(Quantity other) {
    return value.compareTo(other.value);
  }

  @Override
  public String toString() {
    return text;
  }
}
