package io.drainproxy.tools.text;

/** Keeps text from a manifest, a client or an app from acting on the terminal that shows it. */
public final class Terminal {
  private Terminal() {}

  public static String safe(String line) {
    return line.replaceAll("[\\p{Cc}\\p{Cf}\\p{Zl}\\p{Zp}]", "?");
  }
}
