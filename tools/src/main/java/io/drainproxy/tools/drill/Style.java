package io.drainproxy.tools.drill;

/** Colours text, or leaves it as it is where colour is not wanted. */
record Style(boolean colour) {
  String bold(String text) {
    return paint(1, text);
  }

  String faint(String text) {
    return paint(2, text);
  }

  String bad(String text) {
    return paint(31, text);
  }

  String good(String text) {
    return paint(32, text);
  }

  String notable(String text) {
    return paint(33, text);
  }

  String accent(String text) {
    return paint(36, text);
  }

  private String paint(int code, String text) {
    return colour ? "\033[" + code + "m" + text + "\033[0m" : text;
  }
}
