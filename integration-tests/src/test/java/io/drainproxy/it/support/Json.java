package io.drainproxy.it.support;

import java.util.List;
import java.util.Map;
import tools.jackson.jr.ob.JSON;

/** A JSON object, read by dotted paths such as {@code in_flight.request}. */
public record Json(Map<String, Object> fields) {
  public static Json parse(String text) {
    return new Json(JSON.std.mapFrom(text));
  }

  public Object get(String path) {
    String[] steps = path.split("\\.", 2);
    if (!fields.containsKey(steps[0])) {
      throw new AssertionError("no " + path + " in " + fields);
    }
    Object value = fields.get(steps[0]);
    return steps.length == 1 ? value : of(value).get(steps[1]);
  }

  public boolean has(String path) {
    String[] steps = path.split("\\.", 2);
    return fields.containsKey(steps[0]) && (steps.length == 1 || object(steps[0]).has(steps[1]));
  }

  public Json object(String path) {
    return of(get(path));
  }

  public int integer(String path, int otherwise) {
    return has(path) ? (int) number(path) : otherwise;
  }

  public String text(String path) {
    return (String) get(path);
  }

  public double number(String path) {
    return ((Number) get(path)).doubleValue();
  }

  public Map<String, Object> map(String path) {
    return of(get(path)).fields();
  }

  public List<String> texts(String path) {
    return ((List<?>) get(path)).stream().map(String.class::cast).toList();
  }

  public List<Json> objects(String path) {
    return ((List<?>) get(path)).stream().map(Json::of).toList();
  }

  @SuppressWarnings("unchecked")
  private static Json of(Object value) {
    return new Json((Map<String, Object>) value);
  }
}
