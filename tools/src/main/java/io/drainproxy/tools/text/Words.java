package io.drainproxy.tools.text;

/** Phrases that more than one command prints. */
public final class Words {
  private Words() {}

  /** Returns "1 job" or "2 jobs". */
  public static String counted(int count, String noun) {
    return count + " " + noun + (count == 1 ? "" : "s");
  }
}
