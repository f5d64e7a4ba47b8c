package io.drainproxy.tools.audit;

import io.drainproxy.tools.kube.Json;
import io.drainproxy.tools.manifest.model.Container;
import io.drainproxy.tools.manifest.yaml.Node;
import io.drainproxy.tools.reports.Pods;
import io.drainproxy.tools.text.Terminal;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What the running pods of one workload show. Only the newest of them is kept. */
final class PodGroup {
  private static final Pattern FAILING = Pattern.compile(".*(BackOff|Err.*)|InvalidImageName");

  /** How the init container's termination message starts if it has let the pod run without them. */
  private static final String NO_RULES = "no rules: ";

  private int running;
  private int withSidecar;
  private int ready;
  private @Nullable Sample newest;
  private final SortedSet<String> troubles = new TreeSet<>();
  private final List<String> whyNoRules = new ArrayList<>();

  /** The names are those of its containers, with the init containers. */
  record Sample(
      String age,
      Set<String> containers,
      Map<String, String> labels,
      boolean hasSidecar,
      Supplier<Node> tree) {}

  /** Leaves out a pod that has ended or is stopping: no rollout will meet it. */
  void add(Json pod, Function<Json, Supplier<Node>> keep) {
    if (Pods.isStopping(pod)
        || Set.of("Succeeded", "Failed").contains(pod.text("status", "phase"))) {
      return;
    }
    List<Json> containers =
        Stream.of(Container.ORDINARY, Container.INIT)
            .flatMap(list -> pod.items("spec", list).stream())
            .toList();
    Optional<String> sidecar =
        containers.stream().filter(PodGroup::isSidecar).map(it -> it.text("name")).findFirst();
    running++;
    withSidecar += sidecar.isPresent() ? 1 : 0;
    ready += Pods.isReady(pod) ? 1 : 0;
    Stream.concat(sidecar.stream(), Stream.of(Container.REDIRECTOR))
        .forEach(name -> noteTrouble(pod, name));
    noteMissingRules(pod);
    String age = pod.text("metadata", "creationTimestamp") + pod.name();
    if (isNewest(age)) {
      Set<String> names =
          containers.stream().map(it -> it.text("name")).collect(Collectors.toUnmodifiableSet());
      newest =
          new Sample(
              age, names, pod.texts("metadata", "labels"), sidecar.isPresent(), keep.apply(pod));
    }
  }

  void addAll(PodGroup other) {
    running += other.running;
    withSidecar += other.withSidecar;
    ready += other.ready;
    troubles.addAll(other.troubles);
    whyNoRules.addAll(other.whyNoRules);
    other.newest().filter(sample -> isNewest(sample.age())).ifPresent(sample -> newest = sample);
  }

  int running() {
    return running;
  }

  int withoutSidecar() {
    return running - withSidecar;
  }

  boolean areAllReady() {
    return running > 0 && ready == running;
  }

  Optional<Sample> newest() {
    return Optional.ofNullable(newest);
  }

  /** Returns clauses such as "container drain-proxy is in CrashLoopBackOff". */
  Set<String> troubles() {
    return troubles;
  }

  /** Returns the cause, safe to print, for each pod that runs without the redirect's rules. */
  List<String> whyNoRules() {
    return whyNoRules;
  }

  private boolean isNewest(String age) {
    return newest == null || age.compareTo(newest.age()) > 0;
  }

  private void noteTrouble(Json pod, String container) {
    Json status = Pods.status(pod, container);
    String waiting = status.text("state", "waiting", "reason");
    if (status.text("lastState", "terminated", "reason").equals("OOMKilled")) {
      troubles.add("container %s was killed for want of memory".formatted(container));
    } else if (!waiting.isEmpty() && FAILING.matcher(waiting).matches()) {
      troubles.add("container %s is in %s".formatted(container, waiting));
    } else if (container.equals(Container.REDIRECTOR)
        && status.integer("state", "terminated", "exitCode") != 0) {
      troubles.add("container %s has failed".formatted(container));
    }
  }

  private void noteMissingRules(Json pod) {
    Json end = Pods.status(pod, Container.REDIRECTOR).get("state", "terminated");
    String message = end.text("message");
    if (end.integer("exitCode") == 0 && message.startsWith(NO_RULES)) {
      whyNoRules.add(Terminal.safe(message.substring(NO_RULES.length()).strip()));
    }
  }

  private static boolean isSidecar(Json container) {
    return (container.text("name") + container.text("image")).contains(Container.PROXY)
        && new Container(Container.INIT, Trees.nodeOf(container)).isProxy();
  }
}
