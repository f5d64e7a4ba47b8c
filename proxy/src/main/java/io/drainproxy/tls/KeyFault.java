package io.drainproxy.tls;

/** Why a key cannot be used, in one line that holds nothing of the key or its password. */
final class KeyFault extends Exception {
  private static final long serialVersionUID = 1;

  /**
   * Whether no setting is wrong: a Secret is yet to be filled, or the key is of an unknown kind.
   */
  final boolean tolerated;

  KeyFault(String line) {
    this(line, false);
  }

  KeyFault(String line, boolean tolerated) {
    super(line);
    this.tolerated = tolerated;
  }
}
