package io.drainproxy.wire;

import io.netty.buffer.ByteBuf;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** The only two changes that the proxy ever makes to an HTTP/1 head. */
final class HeadEdits {
  private HeadEdits() {}

  /** Forwards a request head with the client's address last in X-Forwarded-For. */
  static void forwardWithClient(ByteBuf bytes, int from, Head head, String client, Output out) {
    boolean present = head.forwardedForEnd > 0;
    int at = from + (present ? head.forwardedForEnd : head.fieldsEnd);
    out.forward(bytes, from, at);
    out.inject(Bytes.of(present ? ", " + client : "X-Forwarded-For: " + client + "\r\n"));
    out.forward(bytes, at, from + head.length);
  }

  /** Forwards a response head with {@code Connection: close} in place of any keep-alive. */
  static void forwardWithClose(ByteBuf bytes, int from, Head head, Output out) {
    List<String> options = new ArrayList<>();
    int fieldsEnd = from + head.fieldsEnd;
    for (int line = from, next; line < fieldsEnd; line = next) {
      next = Bytes.find(bytes, line, fieldsEnd, '\n') + 1;
      int colon = Bytes.find(bytes, line, next, ':');
      switch (Bytes.text(bytes, line, colon).toLowerCase(Locale.ROOT)) {
        case "connection" -> options.addAll(List.of(Bytes.text(bytes, colon + 1, next).split(",")));
        case "keep-alive" -> {}
        default -> out.forward(bytes, line, next);
      }
    }
    options.replaceAll(String::strip);
    options.removeIf(option -> option.isEmpty() || option.equalsIgnoreCase("keep-alive"));
    options.add("close");
    out.inject(Bytes.of("Connection: " + String.join(", ", options) + "\r\n"));
    out.forward(bytes, fieldsEnd, from + head.length);
  }
}
