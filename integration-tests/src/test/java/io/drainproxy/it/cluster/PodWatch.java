package io.drainproxy.it.cluster;

import io.drainproxy.it.support.Child;
import io.drainproxy.it.support.Json;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Follows a namespace's pods. Unlike polling, it misses no pod's last state. */
final class PodWatch implements AutoCloseable {
  private final Child events;
  private final Map<String, Pod> pods = new LinkedHashMap<>();
  private int consumed;

  PodWatch(Child events) {
    this.events = events;
  }

  /** Times are those of the call that first sees an event, so call it often where they matter. */
  synchronized List<Pod> pods() {
    String text = events.stdout();
    int end = text.lastIndexOf('\n') + 1;
    text.substring(consumed, end).lines().map(Json::parse).forEach(this::record);
    consumed = end;
    if (!events.isAlive()) {
      throw new IllegalStateException("the watch on pods has ended: " + events.stderr());
    }
    return List.copyOf(pods.values());
  }

  @Override
  public void close() {
    events.close();
  }

  private void record(Json event) {
    Json pod = new Json(event.map("object"));
    String name = pod.text("metadata.name");
    Instant now = Instant.now();
    Instant deleted = pods.containsKey(name) ? pods.get(name).deleted() : null;
    if (deleted == null && pod.map("metadata").containsKey("deletionTimestamp")) {
      deleted = now;
    }
    pods.put(name, new Pod(pod, deleted, event.text("type").equals("DELETED") ? now : null));
  }
}
