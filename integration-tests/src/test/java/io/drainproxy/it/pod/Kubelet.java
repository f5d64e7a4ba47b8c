package io.drainproxy.it.pod;

import static org.assertj.core.api.Assertions.assertThat;

import io.drainproxy.it.support.Json;
import io.drainproxy.it.support.Wait;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/**
 * Starts, probes and stops a pod's containers in the kubelet's order. It restarts one that fails
 * its liveness probe, but leaves one that has exited to the test.
 */
final class Kubelet implements AutoCloseable {
  /** What a container is still given once its grace period is over. */
  private static final Duration LAST_SECONDS = Duration.ofSeconds(2);

  private final List<Container> init;
  private final List<Container> apps;
  private final Network network;
  private final Duration gracePeriod;
  private final Set<Container> ready = ConcurrentHashMap.newKeySet();
  private final Set<String> failedHooks = ConcurrentHashMap.newKeySet();
  private final List<CompletableFuture<?>> probers = new ArrayList<>();
  private final CountDownLatch closed = new CountDownLatch(1);
  private volatile boolean deleting;

  Kubelet(List<Container> init, List<Container> apps, Network network, Duration gracePeriod) {
    this.init = init;
    this.apps = apps;
    this.network = network;
    this.gracePeriod = gracePeriod;
  }

  void start() {
    for (Container container : init) {
      if (container.isSidecar()) {
        start(container);
      } else {
        container.start().awaitSuccess();
      }
    }
    apps.forEach(this::start);
  }

  void start(Container container) {
    container.start();
    if (container.spec.has("startupProbe")) {
      Wait.until(
          container.name() + " has started",
          () -> {
            assertThat(container.isRunning()).as(container::log).isTrue();
            return probe(container, "startupProbe");
          });
    }
    if (container.starts() == 1) {
      follow(
          container, "readinessProbe", () -> ready.add(container), () -> ready.remove(container));
      follow(container, "livenessProbe", () -> {}, () -> restart(container));
    }
  }

  private void follow(Container container, String kind, Runnable passed, Runnable failed) {
    if (!container.spec.has(kind)) {
      passed.run();
      return;
    }
    int period = container.spec.integer(kind + ".periodSeconds", 10);
    int threshold = container.spec.integer(kind + ".failureThreshold", 3);
    long delay = container.spec.integer(kind + ".initialDelaySeconds", 0);
    probers.add(
        Wait.inBackground(
            () -> {
              int failures = 0;
              for (long wait = delay * 1000; !closed.await(wait, TimeUnit.MILLISECONDS); ) {
                if (probe(container, kind)) {
                  failures = 0;
                  passed.run();
                } else if (++failures % threshold == 0) {
                  failed.run();
                }
                // Only to save time, a container that is not ready is asked more often.
                wait =
                    kind.startsWith("readiness") && !ready.contains(container)
                        ? 200
                        : period * 1000L;
              }
              return null;
            }));
  }

  private boolean probe(Container container, String kind) {
    Json probe = container.spec.object(kind);
    Duration timeout = Duration.ofSeconds(probe.integer("timeoutSeconds", 1));
    return new Handler(probe, container, network).run("kube-probe/1.34", timeout);
  }

  private void restart(Container container) {
    if (!deleting && container.isRunning()) {
      stop(container, List.of(), Instant.now().plus(gracePeriod));
      ready.remove(container);
      if (closed.getCount() > 0) {
        start(container);
      }
    }
  }

  boolean isReady() {
    return Stream.concat(init.stream().filter(Container::isSidecar), apps.stream())
        .allMatch(container -> container.isRunning() && ready.contains(container));
  }

  /** Every hook starts at once, but a sidecar is signalled only when the apps have exited. */
  CompletableFuture<?> delete() {
    deleting = true;
    Instant end = Instant.now().plus(gracePeriod);
    List<CompletableFuture<?>> ofApps =
        apps.stream().<CompletableFuture<?>>map(app -> stopSoon(app, List.of(), end)).toList();
    Stream<CompletableFuture<?>> ofSidecars =
        init.stream().filter(Container::isSidecar).map(sidecar -> stopSoon(sidecar, ofApps, end));
    return CompletableFuture.allOf(
        Stream.concat(ofApps.stream(), ofSidecars).toArray(CompletableFuture[]::new));
  }

  private CompletableFuture<?> stopSoon(
      Container container, List<CompletableFuture<?>> after, Instant end) {
    return Wait.inBackground(Executors.callable(() -> stop(container, after, end)));
  }

  private void stop(Container container, List<CompletableFuture<?>> after, Instant end) {
    if (!container.isRunning()) {
      return;
    }
    if (container.spec.has("lifecycle.preStop")) {
      Handler hook = new Handler(container.spec.object("lifecycle.preStop"), container, network);
      if (!hook.run("kube-lifecycle/1.34", gracePeriod)) {
        failedHooks.add(container.name());
      }
    }
    after.forEach(CompletableFuture::join);
    container.process().terminate();
    Duration left = Duration.between(Instant.now(), end);
    if (!container.process().exitsWithin(Collections.max(List.of(left, LAST_SECONDS)))) {
      container.process().close();
    }
  }

  Set<String> failedHooks() {
    return failedHooks;
  }

  /** Stops probing. A probe that is under way ends when the pod's processes do. */
  @Override
  public void close() {
    closed.countDown();
    probers.stream().filter(CompletableFuture::isCompletedExceptionally).forEach(Wait::result);
  }
}
