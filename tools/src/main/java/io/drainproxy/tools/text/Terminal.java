package io.drainproxy.tools.text;

import java.util.regex.Pattern;

/** Keeps text from a manifest, a client or an app from acting on the terminal that shows it. */
public final class Terminal {
  private static final Pattern UNSAFE = Pattern.compile("[\\p{Cc}\\p{Cf}\\p{Zl}\\p{Zp}]");

  private Terminal() {}

  public static String safe(String line) {
    return UNSAFE.matcher(line).replaceAll("?");
  }
}
