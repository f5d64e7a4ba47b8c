package io.drainproxy.tools.remote;

import io.drainproxy.tools.text.Terminal;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.jr.ob.JSON;

/** A JSON object from the sidecar. What is absent reads as empty, and text is safe to print. */
public record Fields(Map<?, ?> map) {
  public static final Fields NONE = new Fields(Map.of());

  /** Reads an object; anything else has no fields. */
  public static Fields parse(String json) {
    try {
      return of(JSON.std.anyFrom(json));
    } catch (JacksonException e) {
      return NONE;
    }
  }

  public boolean has(String name) {
    return map.get(name) != null;
  }

  public List<String> names() {
    return map.keySet().stream().map(String::valueOf).toList();
  }

  public String text(String name) {
    return has(name) ? Terminal.safe(String.valueOf(map.get(name))) : "";
  }

  public double number(String name) {
    return map.get(name) instanceof Number number ? number.doubleValue() : 0;
  }

  /** Returns a number of seconds as {@code 6.2s}. */
  public String seconds(String name) {
    return String.format(Locale.ROOT, "%.1fs", number(name));
  }

  public Fields object(String name) {
    return has(name) ? of(map.get(name)) : NONE;
  }

  public List<Fields> objects(String name) {
    return items(name).map(Fields::of).toList();
  }

  public List<String> texts(String name) {
    return items(name).map(item -> Terminal.safe(String.valueOf(item))).toList();
  }

  /** Returns an object of counts as {@code request 2, websocket 1}, leaving out the zeros. */
  public String counts() {
    List<String> counts =
        names().stream()
            .filter(name -> !has(name) || number(name) != 0)
            .map(name -> Terminal.safe(name) + " " + (has(name) ? text(name) : "unknown"))
            .toList();
    return counts.isEmpty() ? "none" : String.join(", ", counts);
  }

  private Stream<?> items(String name) {
    return map.get(name) instanceof List<?> items ? items.stream() : Stream.empty();
  }

  private static Fields of(@Nullable Object value) {
    return value instanceof Map<?, ?> map ? new Fields(map) : NONE;
  }
}
