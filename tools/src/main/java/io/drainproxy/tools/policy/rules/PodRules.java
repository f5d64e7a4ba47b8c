package io.drainproxy.tools.policy.rules;

import io.drainproxy.config.Durations;
import io.drainproxy.tools.objects.Container;
import io.drainproxy.tools.objects.Workload;
import io.drainproxy.tools.policy.Finding.Effect;
import io.drainproxy.tools.policy.Finding.Severity;
import io.drainproxy.tools.policy.Remedy;
import io.drainproxy.tools.yaml.Node;
import java.time.Duration;
import java.util.Map;

/** Whether the sidecar fits its pod: where it runs, its ports and its time. */
final class PodRules {
  private PodRules() {}

  static void check(Subject subject) {
    placement(subject);
    gracePeriod(subject);
    if (subject.read().knows("ports")) {
      portClashes(subject);
    }
    for (Node variable : subject.proxy().node().get("env").items()) {
      Node value = variable.get("value");
      if (!value.isString() && !value.text().isEmpty()) {
        subject.fault(
            value,
            "settings",
            "the value of %s is not a string, which the API server refuses"
                .formatted(variable.get("name").text()),
            "write \"" + value.text() + "\"");
      }
    }
  }

  private static void placement(Subject subject) {
    Container proxy = subject.proxy();
    Node hostNetwork = subject.workload().spec().get("hostNetwork");
    if (!proxy.isLongRunning()) {
      subject.fault(
          proxy.node(),
          "placement",
          "the proxy is a plain init container, so the app would never start",
          "add restartPolicy: Always");
    } else if (!proxy.isInit() && subject.workload().runsToCompletion()) {
      subject.fault(
          proxy.node(),
          "placement",
          "the proxy is an ordinary container, so the pod would never complete",
          "move it to initContainers, with restartPolicy: Always");
    }
    subject.workload().containers().stream()
        .filter(other -> other.isProxy() && !other.equals(proxy))
        .forEach(
            other ->
                subject.fault(
                    other.node(),
                    "placement",
                    "the pod has a second proxy, which would want the same ports",
                    "remove one of them"));
    if (hostNetwork.isTrue()) {
      subject.fault(
          hostNetwork,
          "placement",
          "with hostNetwork the admin port is the node's, and whatever runs there can drain the pod",
          "remove hostNetwork, or the sidecar");
    }
  }

  private static void gracePeriod(Subject subject) {
    Duration proxy = subject.settings().budget().gracePeriod();
    int pod = subject.workload().graceSeconds();
    if (subject.read().knows("grace-period") && !proxy.equals(Duration.ofSeconds(pod))) {
      // A grace period that has been cut may be too short for the sidecar's other times.
      Map<String, String> longer =
          proxy.toSeconds() > pod ? Map.of("grace-period", "" + proxy.toSeconds()) : Map.of();
      subject
          .findings()
          .add(
              Severity.FAULT,
              Effect.LOSS,
              subject.read().sourceOf("grace-period"),
              "grace-period",
              "the proxy plans for %s, but the pod's %s is %d"
                  .formatted(Durations.format(proxy), Workload.GRACE_PERIOD, pod),
              new Remedy.Inject(
                  "set DRAIN_GRACE_PERIOD to \"" + pod + "\", or change the pod's to match",
                  longer));
    }
  }

  private static void portClashes(Subject subject) {
    for (Container app : subject.workload().apps()) {
      for (Node port : app.ports()) {
        int number = Container.numberOf(port);
        String key = subject.settings().ownPorts().get(number);
        if (key != null && Container.isTcp(port) && subject.read().knows(key)) {
          subject.fault(
              port,
              "port-clash",
              "container %s declares port %d, on which the proxy listens (%s)"
                  .formatted(app.name(), number, key),
              "move one of the two to another port");
        }
      }
    }
  }
}
