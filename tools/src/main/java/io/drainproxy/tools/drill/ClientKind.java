package io.drainproxy.tools.drill;

import java.time.Duration;

/** The ways in which the drill's clients use the app. */
enum ClientKind {
  SHORT("Short requests", "GET", "--quick-path", Duration.ofMillis(100)),
  KEEP_ALIVE("Keep-alive requests", "GET", "--quick-path", Duration.ofMillis(100)),
  SLOW("Slow requests", "GET", "--path", Duration.ofMillis(100)),
  JOB("Job submissions", "POST", "--job", Duration.ofMillis(900));

  final String label;
  final String method;
  final String option;

  /** The pause between an answer and the client's next request. */
  final Duration gap;

  ClientKind(String label, String method, String option, Duration gap) {
    this.label = label;
    this.method = method;
    this.option = option;
    this.gap = gap;
  }

  /** A 404 for {@code /} shows a working app; for the slow path or a job it would prove nothing. */
  boolean accepts(int status) {
    return switch (this) {
      case SHORT, KEEP_ALIVE -> status < 500;
      case SLOW, JOB -> status < 400;
    };
  }
}
