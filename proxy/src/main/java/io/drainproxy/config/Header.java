package io.drainproxy.config;

import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A request header. Its value may be a secret, so it has no place in {@link #toString}. */
public record Header(String name, String value) {
  private static final Pattern LINE = Pattern.compile("([\\w-]+)\\s*:\\s*([\\t\\x20-\\x7e]+)");

  /** Reads {@code Name: value}, or returns nothing if the text is not of that form. */
  public static Optional<Header> parse(String text) {
    Matcher line = LINE.matcher(text.strip());
    return line.matches()
        ? Optional.of(new Header(line.group(1), line.group(2)))
        : Optional.empty();
  }

  @Override
  public String toString() {
    return name;
  }
}
