package io.drainproxy.tools.manifest;

/** Keeps what a manifest says from acting on the terminal that shows it. */
final class Terminal {
  private Terminal() {}

  static String safe(String line) {
    return line.replaceAll("[\\p{Cc}\\p{Cf}\\p{Zl}\\p{Zp}]+", " ");
  }
}
