package io.drainproxy.benchmarks;

import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import tools.jackson.jr.ob.JSON;

/**
 * One line of a watch on pods.
 *
 * @param nanos when it arrived; the cluster's own times are whole seconds
 */
record PodEvent(long nanos, Map<?, ?> fields) {
  static PodEvent arrived(String line) {
    return new PodEvent(System.nanoTime(), JSON.std.mapFrom(line));
  }

  boolean isScheduled() {
    return holds("PodScheduled");
  }

  boolean isReady() {
    return holds("Ready");
  }

  boolean isDeleted() {
    return child(child(fields, "object"), "metadata").containsKey("deletionTimestamp");
  }

  boolean isGone() {
    return "DELETED".equals(fields.get("type"));
  }

  Map<?, ?> status() {
    return child(child(fields, "object"), "status");
  }

  double secondsSince(PodEvent earlier) {
    return (nanos - earlier.nanos) / 1e9;
  }

  private boolean holds(String type) {
    Stream<?> conditions =
        status().get("conditions") instanceof List<?> list ? list.stream() : Stream.empty();
    return conditions.anyMatch(
        each ->
            each instanceof Map<?, ?> condition
                && type.equals(condition.get("type"))
                && "True".equals(condition.get("status")));
  }

  private static Map<?, ?> child(Map<?, ?> parent, String name) {
    return parent.get(name) instanceof Map<?, ?> child ? child : Map.of();
  }
}
