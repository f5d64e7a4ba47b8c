package io.drainproxy.tools.audit;

import static io.drainproxy.tools.text.Words.counted;

import io.drainproxy.tools.audit.Verdict.Reason;
import io.drainproxy.tools.audit.Verdict.Status;
import io.drainproxy.tools.manifest.check.Checker;
import io.drainproxy.tools.manifest.check.Fault;
import io.drainproxy.tools.manifest.check.Fault.Severity;
import io.drainproxy.tools.manifest.check.Need;
import io.drainproxy.tools.manifest.model.Manifests;
import io.drainproxy.tools.manifest.model.Route;
import io.drainproxy.tools.manifest.model.Workload;
import io.drainproxy.tools.manifest.yaml.Node;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Gives each workload its verdict, from the rules of {@code check} and from what its pods show. */
final class Judge {
  private static final String NO_RULES = "no-rules";

  private final Remedies remedies;
  private final Map<Key, List<SpoiledDrains.Drain>> drains;

  private Judge(Remedies remedies, Map<Key, List<SpoiledDrains.Drain>> drains) {
    this.remedies = remedies;
    this.drains = drains;
  }

  /** Returns the verdicts, worst first. */
  static List<Verdict> judge(
      Inventory inventory, List<Entry> entries, boolean hasEveryService, Remedies remedies) {
    Manifests manifests =
        new Manifests(Stream.concat(entries.stream().map(Entry::root), inventory.surroundings()));
    IdentityHashMap<Node, Workload> workloads = new IdentityHashMap<>();
    manifests.workloads().forEach(workload -> workloads.put(workload.resource().root(), workload));
    Checker checker = new Checker(manifests, hasEveryService);
    Judge judge = new Judge(remedies, inventory.drains());
    return entries.stream()
        .map(
            entry ->
                Optional.ofNullable(workloads.get(entry.root()))
                    .map(workload -> judge.judge(entry, checker.check(workload)))
                    .orElseGet(() -> withoutTemplate(entry)))
        .sorted(Verdict.WORST_FIRST)
        .toList();
  }

  private Verdict judge(Entry entry, Checker.Result result) {
    Workload workload = result.workload();
    List<Reason> reasons = new ArrayList<>(ofPods(entry, workload));
    for (Fault fault : result.faults()) {
      // The probes of a ready pod are answered, whatever it declares.
      if (!(fault.rule().equals("probe-port") && entry.pods().areAllReady())) {
        reasons.add(
            new Reason(
                fault.severity(),
                fault.rule(),
                remedies.shown(fault.place()),
                fault.problem(),
                fault.fix()));
      }
    }
    for (Checker.Unseen unseen : result.unchecked()) {
      reasons.add(
          new Reason(
              Severity.NOTICE,
              "not-checked",
              remedies.shown(unseen.place()),
              "cannot see " + unseen.what(),
              ""));
    }
    reasons.sort(Comparator.comparing(Reason::severity));
    Remedies.Advice advice = remedies.advise(entry, result, reasons);
    boolean outside = workload.routes().stream().anyMatch(Judge::isFromOutside);
    return new Verdict(
        entry.key(),
        statusOf(result, reasons),
        result.need().flatMap(Need::exemption).orElseGet(() -> describe(entry, workload)),
        remedies.shown(entry.root().place()),
        advice.reasons(),
        advice.commands(),
        entry.pods().running() + (outside ? 1_000_000 : 0));
  }

  private static Status statusOf(Checker.Result result, List<Reason> reasons) {
    List<Reason> serious =
        reasons.stream().filter(it -> it.counts() && !it.rule().equals(NO_RULES)).toList();
    if (serious.isEmpty()) {
      if (reasons.stream().anyMatch(Reason::counts)) {
        return Status.PARTIAL;
      }
      return result.need().isEmpty() ? Status.PROTECTED : Status.NOT_NEEDED;
    }
    boolean hasSidecar =
        result.need().isEmpty()
            && !serious.stream().allMatch(it -> it.rule().equals(Remedies.OLD_PODS));
    return hasSidecar || serious.getFirst().severity() == Severity.FAULT
        ? Status.FAULTY
        : Status.EXPOSED;
  }

  private List<Reason> ofPods(Entry entry, Workload workload) {
    List<Reason> reasons = new ArrayList<>();
    if (workload.proxy().isEmpty()) {
      return reasons;
    }
    PodGroup pods = entry.pods();
    for (String trouble : pods.troubles()) {
      reasons.add(
          risk(
              "sidecar-down",
              trouble,
              "kubectl describe and kubectl logs --previous on its pods tell why"));
    }
    if (!pods.whyNoRules().isEmpty()) {
      reasons.add(
          risk(
              NO_RULES,
              "traffic goes straight to the app in %d of its %s, where the redirect could not be installed: %s"
                  .formatted(
                      pods.whyNoRules().size(),
                      counted(pods.running(), "pod"),
                      pods.whyNoRules().getFirst()),
              "remove that cause and replace those pods, or run drain-proxy inject --routing port"));
    }
    List<SpoiledDrains.Drain> spoiled = drains.getOrDefault(entry.key(), List.of());
    if (!spoiled.isEmpty()) {
      SpoiledDrains.Drain last = spoiled.getFirst();
      String account = last.account().isEmpty() ? "the sidecar's hook failed" : last.account();
      reasons.add(
          risk(
              Remedies.SPOILED,
              "%s spoiled, the last in pod %s at %s: %s"
                  .formatted(
                      spoiled.size() == 1 ? "a drain was" : spoiled.size() + " drains were",
                      last.pod().name(),
                      last.time(),
                      account),
              ""));
    }
    if (pods.withoutSidecar() > 0) {
      reasons.add(
          risk(
              Remedies.OLD_PODS,
              "the sidecar is not yet in %d of its %s"
                  .formatted(pods.withoutSidecar(), counted(pods.running(), "pod")),
              "let its rollout finish, or replace those pods"));
    }
    return reasons;
  }

  /** A Rollout may take its template from a Deployment that was not read. */
  private static Verdict withoutTemplate(Entry entry) {
    Reason reason =
        risk(
            "no-template",
            "its pod template is not among what was read",
            "include the object that holds it");
    return new Verdict(
        entry.key(), Status.EXPOSED, "", Optional.empty(), List.of(reason), List.of(), 0);
  }

  private static Reason risk(String rule, String problem, String fix) {
    return new Reason(Severity.RISK, rule, Optional.empty(), problem, fix);
  }

  private static String describe(Entry entry, Workload workload) {
    List<String> facts = new ArrayList<>();
    workload
        .routing()
        .ifPresent(
            routing ->
                facts.add(
                    "sidecar by " + routing + (entry.isAdmitted() ? ", added at admission" : "")));
    if (entry.pods().running() > 0) {
      facts.add(counted(entry.pods().running(), "pod"));
    } else if (entry.root().get("spec", "replicas").equals(Node.of(0))) {
      facts.add("scaled to zero");
    }
    List<String> services =
        workload.routes().stream().map(route -> route.service().toString()).distinct().toList();
    if (!services.isEmpty()) {
      facts.add(
          "behind "
              + (services.size() > 2
                  ? counted(services.size(), "Service")
                  : String.join(" and ", services)));
    }
    entry
        .operator()
        .filter(owner -> !owner.equals(entry.key()))
        .ifPresent(owner -> facts.add("owned by " + owner));
    return String.join(", ", facts);
  }

  private static boolean isFromOutside(Route route) {
    return List.of("LoadBalancer", "NodePort")
        .contains(route.service().root().get("spec", "type").text());
  }
}
