package io.drainproxy.report;

import java.lang.reflect.AnnotatedParameterizedType;
import java.lang.reflect.AnnotatedType;
import java.lang.reflect.RecordComponent;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.jr.ob.JSON;

/**
 * Turns this package's records into JSON and back. A component's name is written in snake case, and
 * one that is null is left out.
 */
public final class Json {
  private static final JSON CODEC = JSON.std.with(JSON.Feature.WRITE_NULL_PROPERTIES);

  private Json() {}

  /** Returns the record on one line. */
  public static String write(Record record) {
    return write(fields(record));
  }

  static String write(Map<String, Object> fields) {
    return CODEC.asString(fields);
  }

  /** Returns the record as maps, lists and plain values, to be put inside other JSON. */
  public static Map<String, Object> fields(Record record) {
    Map<String, Object> fields = new LinkedHashMap<>();
    for (RecordComponent component : record.getClass().getRecordComponents()) {
      try {
        Object value = component.getAccessor().invoke(record);
        if (value != null) {
          fields.put(nameOf(component), plain(value));
        }
      } catch (ReflectiveOperationException e) {
        throw new LinkageError("cannot read " + component, e);
      }
    }
    return fields;
  }

  private static Object plain(Object value) {
    return switch (value) {
      case Record record -> fields(record);
      case List<?> items -> items.stream().map(Json::plain).toList();
      default -> value;
    };
  }

  /**
   * Reads a record, if the text is a JSON object. A sidecar of another release may write other
   * fields: unknown ones are ignored, and missing ones are empty, zero or null.
   */
  public static <R extends Record> Optional<R> read(String json, Class<R> type) {
    try {
      return CODEC.anyFrom(json) instanceof Map<?, ?> fields
          ? Optional.of(record(fields, type))
          : Optional.empty();
    } catch (JacksonException e) {
      return Optional.empty();
    }
  }

  private static <R> R record(Map<?, ?> fields, Class<R> type) {
    RecordComponent[] components = type.getRecordComponents();
    @Nullable Object[] values = new Object[components.length];
    for (int i = 0; i < values.length; i++) {
      values[i] = value(fields.get(nameOf(components[i])), components[i].getAnnotatedType());
    }
    try {
      return type.cast(type.getDeclaredConstructors()[0].newInstance(values));
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("cannot make " + type, e);
    }
  }

  private static @Nullable Object value(@Nullable Object json, AnnotatedType wanted) {
    if (json == null && wanted.isAnnotationPresent(Nullable.class)) {
      return null;
    }
    if (wanted instanceof AnnotatedParameterizedType container) {
      return container(json, container.getAnnotatedActualTypeArguments());
    }
    Class<?> type = (Class<?>) wanted.getType();
    if (type.isRecord()) {
      return record(json instanceof Map<?, ?> fields ? fields : Map.of(), type);
    }
    if (type == String.class) {
      return json == null ? "" : json.toString();
    }
    Number number = json instanceof Number given ? given : 0;
    if (type == int.class) {
      return number.intValue();
    }
    if (type == long.class || type == Long.class) {
      return number.longValue();
    }
    return type == Number.class ? number : (Object) number.doubleValue();
  }

  /** A list has one type argument, and a map with text for keys has two. */
  private static Object container(@Nullable Object json, AnnotatedType[] arguments) {
    if (arguments.length == 1) {
      return json instanceof List<?> items
          ? items.stream().map(item -> value(item, arguments[0])).toList()
          : List.of();
    }
    Map<String, @Nullable Object> entries = new LinkedHashMap<>();
    if (json instanceof Map<?, ?> given) {
      given.forEach((key, item) -> entries.put(String.valueOf(key), value(item, arguments[1])));
    }
    return entries;
  }

  private static String nameOf(RecordComponent component) {
    return component.getName().replaceAll("(?=[A-Z])", "_").toLowerCase(Locale.ROOT);
  }
}
