package io.drainproxy.tools.drill.traffic;

import java.util.ArrayList;
import java.util.Collection;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** What became of one run's requests and jobs. Every client's thread writes to it. */
public final class Tally {
  private final Map<ClientKind, Integer> sent = new EnumMap<>(ClientKind.class);
  private final Map<ClientKind, Integer> answered = new EnumMap<>(ClientKind.class);
  private final List<Loss> losses = new ArrayList<>();
  private int reuses;
  private int jobsFinished;

  /** A request that failed, at a time of the run's {@link Stopwatch}. */
  public record Loss(ClientKind kind, String cause, double seconds) {
    static final String ANSWERED = "answered ";

    /** Whether an app gave it a bad status. The load pod passes on only the cause. */
    public boolean wasAnswered() {
      return cause.startsWith(ANSWERED);
    }
  }

  public synchronized void countSent(ClientKind kind) {
    sent.merge(kind, 1, Integer::sum);
  }

  public synchronized void countAnswered(ClientKind kind) {
    answered.merge(kind, 1, Integer::sum);
  }

  public synchronized void countLost(Loss loss) {
    losses.add(loss);
  }

  /** Counts a request that is not its connection's first. */
  public synchronized void countReuse() {
    reuses++;
  }

  public synchronized int reuses() {
    return reuses;
  }

  public synchronized void countFinishedJob() {
    jobsFinished++;
  }

  public synchronized int sent(ClientKind kind) {
    return sent.getOrDefault(kind, 0);
  }

  public synchronized int sent() {
    return sent.values().stream().mapToInt(count -> count).sum();
  }

  public synchronized int answered(ClientKind kind) {
    return answered.getOrDefault(kind, 0);
  }

  public synchronized int answered() {
    return answered.values().stream().mapToInt(count -> count).sum();
  }

  public synchronized int inFlight() {
    return sent() - answered() - lost();
  }

  public synchronized int lost(ClientKind kind) {
    return (int) losses.stream().filter(loss -> loss.kind() == kind).count();
  }

  public synchronized int lost() {
    return losses.size();
  }

  public synchronized List<Loss> losses() {
    return List.copyOf(losses);
  }

  public synchronized Map<String, Long> causes() {
    return losses.stream()
        .collect(Collectors.groupingBy(Loss::cause, TreeMap::new, Collectors.counting()));
  }

  /** Returns the causes as {@code 2 cut off, 5 refused}. */
  public String causesInWords() {
    return causes().entrySet().stream()
        .map(cause -> cause.getValue() + " " + cause.getKey())
        .collect(Collectors.joining(", "));
  }

  /** Returns the counts for JSON: of all requests, for each of these kinds, and by cause. */
  public synchronized Map<String, Object> asJson(Collection<ClientKind> kinds) {
    Map<String, Object> clients = new LinkedHashMap<>();
    kinds.forEach(kind -> clients.put(kind.key(), counts("sent", sent(kind), lost(kind))));
    Map<String, Object> json = new LinkedHashMap<>();
    json.put("requests", counts("sent", sent(), lost()));
    json.put("clients", clients);
    json.put("causes", causes());
    return json;
  }

  /** Returns a total, under its name, and how many of it were lost. */
  public static Map<String, Object> counts(String whole, int total, int lost) {
    Map<String, Object> counts = new LinkedHashMap<>();
    counts.put(whole, total);
    counts.put("lost", lost);
    return counts;
  }

  public synchronized int jobsAccepted() {
    return answered.getOrDefault(ClientKind.JOB, 0);
  }

  public synchronized int jobsFinished() {
    return jobsFinished;
  }

  /** Once the app is gone, these are lost. A job may also run although its answer was lost. */
  public synchronized int jobsUnfinished() {
    return Math.max(0, jobsAccepted() - jobsFinished);
  }
}
