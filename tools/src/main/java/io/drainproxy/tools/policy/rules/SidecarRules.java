package io.drainproxy.tools.policy.rules;

import io.drainproxy.config.Durations;
import io.drainproxy.config.Settings;
import io.drainproxy.tools.objects.Marker;
import io.drainproxy.tools.objects.Quantity;
import io.drainproxy.tools.objects.SidecarImage;
import io.drainproxy.tools.policy.Finding.Severity;
import io.drainproxy.tools.policy.plan.Sizing;
import io.drainproxy.tools.yaml.Node;
import java.time.Duration;

/** Whether the sidecar is of this release, and has the memory and the time to do its work. */
final class SidecarRules {
  private static final Quantity LEAST_MEMORY = Sizing.LEAST_MEMORY;

  /** Below this, the listener can close before even kube-proxy has moved on. */
  private static final Duration LEAST_SETTLING = Duration.ofSeconds(2);

  private SidecarRules() {}

  static void check(Subject subject) {
    release(subject);
    memory(subject);
    settling(subject);
  }

  private static void release(Subject subject) {
    Node image = subject.proxy().node().get("image");
    if (SidecarImage.DEFAULT.isNewerThan(image.text())) {
      subject
          .findings()
          .stale(
              Severity.RISK,
              image,
              "old-sidecar",
              "its sidecar, %s, is older than this release, %s"
                  .formatted(image.text(), SidecarImage.DEFAULT.name()),
              "run drain-proxy inject --image with the new image");
    } else if (subject.workload().annotation(Marker.REPLACED.key()).isPresent()
        && !subject.workload().annotation(Marker.CHOICES.key()).isPresent()
        && subject.read().knows("stop.reserve")
        && !subject.read().isSet("stop.reserve")) {
      subject
          .findings()
          .stale(
              Severity.NOTICE,
              subject.read().sourceOf("stop.reserve"),
              "old-sidecar",
              "its sidecar is set up as the first release did it, which keeps only %s for the app to stop"
                  .formatted(Durations.format(subject.settings().budget().reserve())),
              "run drain-proxy inject");
    } else if (subject.isRedirected()
        && subject.read().knows("routing")
        && subject.settings().routing() == Settings.Routing.AUTO) {
      subject
          .findings()
          .stale(
              Severity.NOTICE,
              subject.read().sourceOf("routing"),
              "old-sidecar",
              "its sidecar is not told of the redirect, so on a node that refuses the rules its own ports would serve any caller",
              "run drain-proxy inject");
    }
  }

  private static void memory(Subject subject) {
    Node limit = subject.proxy().node().get("resources", "limits", "memory");
    if (Quantity.of(limit).filter(LEAST_MEMORY::exceeds).isPresent()) {
      subject
          .findings()
          .risk(
              limit,
              "sidecar-memory",
              "the sidecar's memory limit is %s, and below %s it can be killed under load"
                  .formatted(limit.text(), LEAST_MEMORY),
              "raise the limit to 256Mi");
    }
  }

  private static void settling(Subject subject) {
    Duration most = subject.settings().budget().settleMax();
    if (subject.read().knows("settle.max")
        && subject.read().knows("grace-period")
        && !subject.workload().routes().isEmpty()
        && most.compareTo(LEAST_SETTLING) < 0) {
      subject
          .findings()
          .risk(
              subject.read().sourceOf("settle.max"),
              "no-settling",
              "the listener closes after at most %s, while Services still send to the pod"
                  .formatted(Durations.format(most)),
              "raise or remove DRAIN_SETTLE_MAX, and give the pod a grace period of 10s or more");
    }
  }
}
