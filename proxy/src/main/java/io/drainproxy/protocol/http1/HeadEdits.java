package io.drainproxy.protocol.http1;

import io.drainproxy.bytes.Octets;
import io.drainproxy.protocol.Bytes;
import io.drainproxy.protocol.Output;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** The only two changes that the proxy ever makes to an HTTP/1 head. */
final class HeadEdits {
  private HeadEdits() {}

  /** Forwards a request head with the client's address last in X-Forwarded-For. */
  static void forwardWithClient(Octets bytes, int from, Head head, String client, Output out) {
    boolean present = head.forwardedForEnd > 0;
    int at = from + (present ? head.forwardedForEnd : head.fieldsEnd);
    out.forward(bytes, from, at);
    out.inject(Bytes.of(present ? ", " + client : "X-Forwarded-For: " + client + "\r\n"));
    out.forward(bytes, at, from + head.length);
  }

  /** Forwards a response head with {@code Connection: close} in place of any keep-alive. */
  static void forwardWithClose(Octets bytes, int from, Head head, Output out) {
    List<String> options = new ArrayList<>();
    int fieldsEnd = from + head.fieldsEnd;
    String name = "";
    for (int line = from, next; line < fieldsEnd; line = next) {
      next = Bytes.find(bytes, line, fieldsEnd, '\n') + 1;
      int value = line;
      if (!Bytes.isBlank(bytes.getByte(line))) { // Else it is folded, and goes on the line before.
        int colon = Bytes.find(bytes, line, next, ':');
        name = Bytes.text(bytes, line, colon).strip().toLowerCase(Locale.ROOT);
        value = Math.min(colon + 1, next);
      }
      switch (name) {
        case "connection" -> options.addAll(List.of(Bytes.text(bytes, value, next).split(",")));
        case "keep-alive" -> {}
        default -> out.forward(bytes, line, next);
      }
    }
    options.replaceAll(String::strip);
    options.removeIf(option -> option.isEmpty() || option.matches("(?i)keep-alive|close"));
    options.add("close");
    out.inject(Bytes.of("Connection: " + String.join(", ", options) + "\r\n"));
    out.forward(bytes, fieldsEnd, from + head.length);
  }
}
