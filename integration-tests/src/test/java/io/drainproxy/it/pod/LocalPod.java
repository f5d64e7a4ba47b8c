package io.drainproxy.it.pod;

import static org.assertj.core.api.Assertions.assertThat;

import io.drainproxy.it.cluster.Manifest;
import io.drainproxy.it.support.Json;
import io.drainproxy.it.support.Sidecar;
import io.drainproxy.it.support.Starting;
import io.drainproxy.it.support.Wait;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.IntStream;

/**
 * A pod that runs on this machine from a Deployment's manifest, bare or as {@code inject} prints
 * it. It needs root. Closing it ends its processes, and fails the test if the sidecar logged a
 * trace.
 */
public final class LocalPod implements AutoCloseable {
  public static final String REDIRECTOR = "drain-proxy-redirect";

  public final Network network = new Network();

  private final Map<String, Container> containers = new HashMap<>();
  private final Kubelet kubelet;

  /** Makes its network, and starts nothing. */
  public LocalPod(Manifest manifest) {
    Json spec = manifest.podSpec();
    kubelet =
        new Kubelet(
            containersIn(spec, "initContainers"),
            containersIn(spec, "containers"),
            network,
            Duration.ofSeconds(spec.integer("terminationGracePeriodSeconds", 30)));
  }

  public static LocalPod injected(Manifest plain, String... options) {
    return new LocalPod(Manifest.parse(Starting.inTurn(() -> plain.injected(options))));
  }

  /**
   * Returns a Deployment whose app declares these ports and does nothing, for the test to play it.
   */
  public static Manifest declaring(int... ports) {
    return running(List.of("sleep", "infinity"), ports);
  }

  public static Manifest running(List<String> command, int... ports) {
    return Manifest.parse(
            """
            apiVersion: apps/v1
            kind: Deployment
            metadata: {name: web}
            spec:
              selector: {matchLabels: {app: web}}
              template:
                metadata: {labels: {app: web}}
                spec:
                  containers: [{name: app, image: app}]
            """)
        .set(Manifest.APP, "command", command)
        .set(
            Manifest.APP,
            "ports",
            IntStream.of(ports).mapToObj(port -> Map.of("containerPort", port)).toList());
  }

  /**
   * Runs a scenario on a pod without the sidecar and on one with it, and returns their one result.
   */
  public static <T> T asBare(Manifest plain, Function<LocalPod, T> scenario, String... options) {
    T bare;
    try (LocalPod pod = new LocalPod(plain)) {
      bare = scenario.apply(pod);
    }
    try (LocalPod pod = injected(plain, options)) {
      assertThat(scenario.apply(pod)).as("with the sidecar").isEqualTo(bare);
    }
    return bare;
  }

  private List<Container> containersIn(Json spec, String list) {
    List<Container> all =
        (spec.has(list) ? spec.objects(list) : List.<Json>of())
            .stream().map(each -> new Container(each, spec, network)).toList();
    all.forEach(container -> containers.put(container.name(), container));
    return all;
  }

  /** Runs the init containers, and starts the others. */
  public LocalPod start() {
    Starting.inTurn(Executors.callable(() -> kubelet.start()));
    return this;
  }

  /** Starts one container, or starts it again, and waits for its startup probe. */
  public void start(String container) {
    kubelet.start(container(container));
  }

  public LocalPod awaitReady() {
    Wait.until("the pod is ready", this::isReady);
    return this;
  }

  public boolean isReady() {
    return kubelet.isReady();
  }

  /** The result comes when every container has ended. */
  public CompletableFuture<?> delete() {
    return kubelet.delete();
  }

  /** Returns the containers whose hook would have left a Warning. */
  public Set<String> failedHooks() {
    return kubelet.failedHooks();
  }

  public Container container(String name) {
    return Objects.requireNonNull(containers.get(name), name);
  }

  public Container app() {
    return container(Manifest.APP);
  }

  public boolean hasSidecar() {
    return containers.containsKey(Manifest.SIDECAR);
  }

  public PodSidecar sidecar() {
    return new PodSidecar(container(Manifest.SIDECAR), app(), network);
  }

  /** Takes a step of a scenario that a bare pod goes without. */
  public void ifInjected(Consumer<PodSidecar> step) {
    if (hasSidecar()) {
      step.accept(sidecar());
    }
  }

  @Override
  public void close() {
    try (network) {
      kubelet.close();
    }
    ifInjected(sidecar -> Sidecar.assertSound(sidecar.container().log()));
  }
}
