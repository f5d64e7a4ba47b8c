package io.drainproxy.it.cluster;

import io.drainproxy.it.support.Json;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The latest that was seen of a pod, even if it is gone.
 *
 * @param deleted when it was first seen to be terminating, or null
 * @param gone when it was seen to be gone, or null
 */
public record Pod(Json json, Instant deleted, Instant gone) {
  public String name() {
    return json.text("metadata.name");
  }

  public String ip() {
    return json.text("status.podIP");
  }

  public String phase() {
    return json.text("status.phase");
  }

  public boolean isReady() {
    return deleted == null
        && status("conditions")
            .anyMatch(
                condition ->
                    condition.text("type").equals("Ready")
                        && condition.text("status").equals("True"));
  }

  public boolean isGone() {
    return gone != null;
  }

  public Duration timeToGo() {
    return Duration.between(deleted, gone);
  }

  /** Returns a container's status. */
  public Json container(String name) {
    return findContainer(name)
        .orElseThrow(() -> new AssertionError("no container " + name + " in " + this));
  }

  public Instant finishedAt(String container) {
    return Instant.parse(container(container).text("state.terminated.finishedAt"));
  }

  /** Returns the drain's report, from the termination message of a sidecar that has ended. */
  public Json report() {
    return Json.parse(container(Manifest.SIDECAR).text("state.terminated.message"));
  }

  @Override
  public String toString() {
    return name() + " " + json.get("status");
  }

  private Optional<Json> findContainer(String name) {
    return Stream.of("initContainerStatuses", "containerStatuses")
        .flatMap(this::status)
        .filter(container -> container.text("name").equals(name))
        .findFirst();
  }

  private Stream<Json> status(String list) {
    return (json.map("status").containsKey(list) ? json.objects("status." + list) : List.<Json>of())
        .stream();
  }
}
