package io.drainproxy.tools.audit;

import io.drainproxy.tools.audit.Verdict.Reason;
import io.drainproxy.tools.manifest.check.Checker;
import io.drainproxy.tools.manifest.model.Marker;
import io.drainproxy.tools.manifest.model.Mesh;
import io.drainproxy.tools.manifest.model.Routing;
import io.drainproxy.tools.manifest.model.SidecarImage;
import io.drainproxy.tools.manifest.model.Workload;
import io.drainproxy.tools.manifest.plan.Plan;
import io.drainproxy.tools.manifest.yaml.Node;
import io.drainproxy.tools.manifest.yaml.Place;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Writes the commands that mend a workload, ready to be pasted into a shell.
 *
 * @param files the paths that were audited; nothing for a cluster
 * @param cluster the options that lead kubectl to the same cluster
 * @param kubectl the program that the user has given in kubectl's place
 */
record Remedies(
    Optional<List<String>> files,
    List<String> cluster,
    Optional<String> kubectl,
    Optional<String> image) {
  static final String OLD_PODS = "old-pods";
  static final String SPOILED = "spoiled-drain";

  private static final String INJECT = "run drain-proxy inject";
  private static final Set<String> NO_SIDECAR = Set.of("no-hook", "sleep-only", "own-hook");
  private static final Set<String> MENDED_BY_INJECTING_AGAIN =
      Set.of(
          "grace-period",
          "hook-missing",
          "hook-port",
          "redirect-settings",
          "redirect-user",
          "old-sidecar");
  private static final Set<String> RESTARTABLE = Set.of("Deployment", "StatefulSet", "DaemonSet");
  private static final String ROLLING =
      "{\"spec\":{\"strategy\":{\"type\":\"RollingUpdate\",\"rollingUpdate\":{\"maxUnavailable\":0,\"maxSurge\":1}}}}";
  private static final Pattern PLAIN_WORD = Pattern.compile("[\\w@%+=:,./-]+");

  /** The reasons, with their fixes fitted to the workload, and the commands in the order to run. */
  record Advice(List<Reason> reasons, List<String> commands) {}

  /** Returns a place that the user can open. */
  Optional<Place> shown(Place place) {
    return files.map(_ -> place).filter(it -> !it.equals(Node.mapping().place()));
  }

  Advice advise(Entry entry, Checker.Result result, List<Reason> found) {
    // Injecting starts a rollout, so the strategy is mended first.
    List<String> commands =
        found.stream()
            .flatMap(reason -> commandFor(entry, result, reason).stream())
            .distinct()
            .sorted(Comparator.comparing(Remedies::injects))
            .toList();
    boolean injects = commands.stream().anyMatch(Remedies::injects);
    return new Advice(
        found.stream().map(it -> it.withFix(fixFor(entry, result, it, injects))).toList(),
        commands);
  }

  static boolean injects(String command) {
    return command.contains("drain-proxy inject");
  }

  /** Returns the command that shows what a workload's rollout loses, if there is one. */
  Optional<String> drill(Key key) {
    return Optional.of(here(key, "drain-proxy", "drill", "--cluster", key.forKubectl()))
        .filter(_ -> files.isEmpty() && RESTARTABLE.contains(key.kind()));
  }

  private static String fixFor(Entry entry, Checker.Result result, Reason reason, boolean injects) {
    if (!reason.fix().equals(INJECT)) {
      return reason.fix();
    } else if (injects || (!NO_SIDECAR.contains(reason.rule()) && result.need().isPresent())) {
      return "";
    } else if (awaitsAdmission(result)) {
      return "its namespace is labelled for drain-proxy install, so if that is applied, new pods get the sidecar";
    }
    return entry
        .operator()
        .map(
            owner ->
                owner
                    + " makes its pods, so have them protected as they are created: see drain-proxy install --help")
        .orElse(
            entry.isAdmitted()
                ? "apply the output of drain-proxy install again"
                : INJECT + " on its manifest");
  }

  private static boolean awaitsAdmission(Checker.Result result) {
    return result
            .workload()
            .namespace()
            .metadata()
            .get("labels", Marker.INJECT.key())
            .text()
            .equals("true")
        && result
            .need()
            .filter(
                need -> need.decision() instanceof Plan plan && plan.routing() == Routing.REDIRECT)
            .isPresent();
  }

  private Optional<String> commandFor(Entry entry, Checker.Result result, Reason reason) {
    Key key = entry.key();
    // The containers of a live Pod or Job cannot be changed.
    boolean editable =
        entry.operator().isEmpty()
            && !entry.isAdmitted()
            && (files.isPresent() || !key.kind().matches("Pod|Job"));
    if (NO_SIDECAR.contains(reason.rule())) {
      if (files.isEmpty() && awaitsAdmission(result)) {
        return rollout("restart", key);
      }
      return result
          .need()
          .filter(_ -> editable)
          .flatMap(InjectFlags::of)
          .map(flags -> inject(entry, result.workload(), flags));
    } else if (MENDED_BY_INJECTING_AGAIN.contains(reason.rule())) {
      List<String> flags = InjectFlags.again(result.workload());
      return Optional.of(inject(entry, result.workload(), flags)).filter(_ -> editable);
    } else if (files.isPresent()) {
      return Optional.empty();
    }
    return switch (reason.rule()) {
      case SPOILED -> Optional.of(here(key, "drain-proxy", "reports"));
      case OLD_PODS -> rollout(entry.isAdmitted() ? "restart" : "status", key);
      case "recreate", "max-unavailable" ->
          Optional.of(here(key, "kubectl", "patch", key.forKubectl(), "-p", ROLLING))
              .filter(_ -> maySurge(entry, result.workload()));
      default -> Optional.empty();
    };
  }

  private Optional<String> rollout(String verb, Key key) {
    return Optional.of(here(key, "kubectl", "rollout", verb, key.forKubectl()))
        .filter(_ -> RESTARTABLE.contains(key.kind()));
  }

  /** A pod that has a volume of its own may well be meant to run alone. */
  private static boolean maySurge(Entry entry, Workload workload) {
    return entry.key().kind().equals("Deployment")
        && entry.operator().isEmpty()
        && workload.spec().get("volumes").items().stream()
            .noneMatch(volume -> volume.get("persistentVolumeClaim").isPresent());
  }

  private String inject(Entry entry, Workload workload, List<String> options) {
    List<String> words = new ArrayList<>(List.of("drain-proxy", "inject"));
    image.or(() -> upgradeOf(workload)).ifPresent(name -> words.add("--image=" + name));
    words.addAll(options);
    if (files.isPresent()) {
      words.addAll(List.of("--only", entry.source().toString()));
      words.addAll(files.get());
      return quoted(words.stream());
    }
    // The Namespace that turns a mesh on is not among what the command reads.
    Mesh.ordinaryIn(workload).ifPresent(mesh -> words.add("--mesh=" + mesh.label()));
    Stream<String> services =
        workload.routes().stream().map(route -> "service/" + route.service().name()).distinct();
    String[] get =
        Stream.of(
                Stream.of("kubectl", "get", entry.source().forKubectl()),
                services,
                Stream.of("-o", "yaml"))
            .flatMap(part -> part)
            .toArray(String[]::new);
    return String.join(
        " | ",
        here(entry.key(), get),
        quoted(words.stream()),
        here(entry.key(), "kubectl", "replace", "-f", "-"));
  }

  /** Unless it is told another, inject keeps an old image that the user chose. */
  private static Optional<String> upgradeOf(Workload workload) {
    SidecarImage usual = SidecarImage.DEFAULT;
    return workload
        .proxy()
        .map(proxy -> proxy.node().get("image").text())
        .filter(old -> usual.isNewerThan(old) && !usual.succeeds(old))
        .map(_ -> usual.name());
  }

  /** Returns a command for the cluster and the namespace of an object. */
  private String here(Key key, String... words) {
    List<String> line = new ArrayList<>(List.of(words));
    line.addAll(List.of("-n", key.namespace()));
    line.addAll(cluster);
    if (words[0].equals("kubectl")) {
      kubectl.ifPresent(program -> line.set(0, program));
    } else {
      kubectl.ifPresent(program -> line.add("--kubectl=" + program));
    }
    return quoted(line.stream());
  }

  private static String quoted(Stream<String> words) {
    return words
        .map(
            word ->
                PLAIN_WORD.matcher(word).matches() ? word : "'" + word.replace("'", "'\\''") + "'")
        .collect(Collectors.joining(" "));
  }
}
