package io.drainproxy.tools.drill;

import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** What became of one run's requests and jobs. Every client's thread writes to it. */
final class Tally {
  private final Map<ClientKind, Integer> sent = new EnumMap<>(ClientKind.class);
  private final Map<ClientKind, Integer> answered = new EnumMap<>(ClientKind.class);
  private final List<Loss> losses = new ArrayList<>();
  private int jobsFinished;

  /** A request that failed, at a time of the run's {@link Stopwatch}. */
  record Loss(ClientKind kind, String cause, double seconds) {}

  synchronized void countSent(ClientKind kind) {
    sent.merge(kind, 1, Integer::sum);
  }

  synchronized void countAnswered(ClientKind kind) {
    answered.merge(kind, 1, Integer::sum);
  }

  synchronized void countLost(Loss loss) {
    losses.add(loss);
  }

  synchronized void countFinishedJob() {
    jobsFinished++;
  }

  synchronized int sent(ClientKind kind) {
    return sent.getOrDefault(kind, 0);
  }

  synchronized int sent() {
    return sent.values().stream().mapToInt(count -> count).sum();
  }

  synchronized int answered() {
    return answered.values().stream().mapToInt(count -> count).sum();
  }

  synchronized int inFlight() {
    return sent() - answered() - lost();
  }

  synchronized int lost(ClientKind kind) {
    return (int) losses.stream().filter(loss -> loss.kind() == kind).count();
  }

  synchronized int lost() {
    return losses.size();
  }

  synchronized List<Loss> losses() {
    return List.copyOf(losses);
  }

  synchronized Map<String, Long> causes() {
    return losses.stream()
        .collect(Collectors.groupingBy(Loss::cause, TreeMap::new, Collectors.counting()));
  }

  synchronized int jobsAccepted() {
    return answered.getOrDefault(ClientKind.JOB, 0);
  }

  synchronized int jobsFinished() {
    return jobsFinished;
  }

  /** Once the app is gone, these are lost. A job may also run although its answer was lost. */
  synchronized int jobsUnfinished() {
    return Math.max(0, jobsAccepted() - jobsFinished);
  }
}
