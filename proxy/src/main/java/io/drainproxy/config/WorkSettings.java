package io.drainproxy.config;

import io.drainproxy.config.WorkCheck.BlindSpot;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;

/** How the proxy learns of, and winds down, work that no request shows. */
public record WorkSettings(List<Endpoint> notified, List<WorkCheck> checks, List<Header> headers) {
  private static final Pattern BETWEEN_HEADERS = Pattern.compile("[\\r\\n]+|,(?=\\s*[\\w-]+: )");

  private enum Preset {
    // A scheduler's queue holds every future run and never empties, and nothing but its name tells
    // it from an executor's: so only Boot's own executor's queue counts. Other pools show through
    // their threads. The timer of running tasks ends in _gcount when histograms are on.
    SPRING(
        "spring=/actuator/prometheus executor_active_threads"
            + " + executor_queued_tasks{name=\"applicationTaskExecutor\"}?"
            + " + tasks_scheduled_execution_active_seconds_count?"
            + " + tasks_scheduled_execution_active_seconds_gcount?",
        new BlindSpot(
            "executor_active_threads",
            "executor_active_threads{name=applicationTaskExecutor} executor_active_threads{name=taskExecutor}",
            "Spring's default executor has no series, so @Async jobs may be unseen: on virtual threads add the recipe's VirtualThreadCount; otherwise name your pools in work.checks, in place of work.preset"),
        new BlindSpot(
            "tasks_scheduled_execution_seconds_count",
            "tasks_scheduled_execution_active_seconds_count tasks_scheduled_execution_active_seconds_gcount executor_active_threads{name=taskScheduler}",
            "running @Scheduled tasks are unseen: set management.metrics.observations.include-active-long-task-timer=true"),
        new BlindSpot(
            "kafka_consumer_connection_count spring_kafka_listener_seconds_count spring_rabbitmq_listener_seconds_count",
            "",
            "a message listener's work is unseen: stop it by work.notify and count it in work.checks, in place of work.preset"));

    private final String check;

    @SuppressWarnings("ImmutableEnumChecker") // List.of makes it so.
    private final List<BlindSpot> blindSpots;

    Preset(String check, BlindSpot... blindSpots) {
      this.check = check;
      this.blindSpots = List.of(blindSpots);
    }

    WorkCheck at(Optional<Integer> port) {
      return WorkCheck.parse(check, port, blindSpots);
    }
  }

  static WorkSettings read(Values values, Optional<Integer> port) {
    List<WorkCheck> checks =
        new ArrayList<>(values.list("work.checks", text -> WorkCheck.parse(text, port, List.of())));
    values
        .optional("work.preset", text -> Values.choice(text, Preset.values()).at(port))
        .ifPresent(checks::add);
    return new WorkSettings(
        values.list("work.notify", text -> Endpoint.parse(text, port)),
        withDistinctNames(checks),
        headers(values, "work.headers"));
  }

  private static List<WorkCheck> withDistinctNames(List<WorkCheck> checks) {
    Set<String> names = new HashSet<>();
    List<WorkCheck> named = new ArrayList<>();
    for (WorkCheck check : checks) {
      String name = check.name();
      for (int n = 2; !names.add(name); n++) {
        name = check.name() + "-" + n;
      }
      named.add(new WorkCheck(name, check.endpoint(), check.series(), check.blindSpots()));
    }
    return List.copyOf(named);
  }

  static List<Header> headers(Values values, String key) {
    List<Header> headers = new ArrayList<>();
    for (String text : values.texts(key)) {
      for (String line : BETWEEN_HEADERS.split(text, -1)) {
        Optional<Header> header = Header.parse(line);
        if (header.isPresent()) {
          headers.add(header.get());
        } else if (!line.isBlank()) {
          throw values.error(key, "header " + (headers.size() + 1) + " is not \"Name: value\"");
        }
      }
    }
    return List.copyOf(headers);
  }
}
