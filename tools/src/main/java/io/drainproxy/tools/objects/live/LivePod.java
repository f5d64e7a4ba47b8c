package io.drainproxy.tools.objects.live;

import io.drainproxy.tools.kube.Json;
import io.drainproxy.tools.objects.Container;
import io.drainproxy.tools.objects.Mesh;
import io.drainproxy.tools.text.Words;
import io.drainproxy.tools.yaml.Node;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Brings a template up to what admission and controllers have made of it in a running pod. */
final class LivePod {
  private LivePod() {}

  /** The flag asks for the pod's own containers, in place of the template's. */
  static void apply(PodGroup.Sample sample, Node template, boolean whole) {
    Node metadata = template.mappingAt("metadata");
    // An operator may label the leader, for a Service to select.
    Node labels = metadata.mappingAt("labels");
    sample
        .labels()
        .forEach(
            (key, value) -> {
              if (!labels.get(key).isPresent()) {
                labels.put(key, value);
              }
            });
    List<Mesh> meshes =
        Stream.of(Mesh.values())
            .filter(mesh -> sample.containers().contains(mesh.container()))
            .toList();
    if (!whole && meshes.isEmpty()) {
      return;
    }
    Node pod = sample.tree().get();
    if (whole) {
      template.put("spec", pod.get("spec"));
      pod.get("metadata", "annotations").entries().forEach(metadata.mappingAt("annotations")::put);
    }
    meshes.forEach(mesh -> unmesh(mesh, pod.get("spec"), template));
  }

  /** A mesh comes last, so its proxy has no drain hook; its annotations say how long it stays. */
  private static void unmesh(Mesh mesh, Node podSpec, Node template) {
    Node nativeProxy = podSpec.get(Container.INIT).named(mesh.container());
    Node proxy =
        nativeProxy.isPresent()
            ? nativeProxy
            : podSpec.get(Container.ORDINARY).named(mesh.container());
    mesh.mark(template.get("metadata"), nativeProxy.isPresent());
    Node annotations = template.get("metadata", "annotations");
    String meshWide = proxy.get("env").named("PROXY_CONFIG").get("value").text();
    if (!annotations.get(Mesh.ISTIO_CONFIG).text().contains(Mesh.ISTIO_WAIT)
        && !meshWide.isEmpty()) {
      annotations.put(Mesh.ISTIO_CONFIG, meshWide + annotations.get(Mesh.ISTIO_CONFIG).text());
    }
    if (mesh == Mesh.LINKERD) {
      new Container(Container.ORDINARY, proxy)
          .sleepSeconds()
          .filter(_ -> !annotations.get(Mesh.LINKERD_WAIT).isPresent())
          .ifPresent(seconds -> annotations.put(Mesh.LINKERD_WAIT, seconds.toString()));
    }
    if (!annotations.get(mesh.skipKey()).isPresent()) {
      skipped(podSpec).ifPresent(ports -> annotations.put(mesh.skipKey(), ports));
    }
    Json originals =
        Json.parse(proxy.get("env").named("ISTIO_KUBE_APP_PROBERS").get("value").text());
    for (String list : List.of(Container.ORDINARY, Container.INIT)) {
      Node containers = template.get("spec", list);
      if (containers.named(mesh.container()).isPresent()) {
        containers.removeItems(container -> container.get("name").text().equals(mesh.container()));
      }
      containers.items().forEach(node -> restoreCalls(new Container(list, node), originals));
    }
  }

  /** The mesh's init container is told every port that is skipped, with those of its own proxy. */
  private static Optional<String> skipped(Node podSpec) {
    return Stream.of("istio-init", "istio-validation", "linkerd-init")
        .map(name -> Container.words(podSpec.get(Container.INIT).named(name).get("args")))
        .flatMap(
            args ->
                args.stream()
                    .dropWhile(it -> !it.matches("-d|--inbound-ports-to-ignore"))
                    .skip(1)
                    .limit(1))
        .map(
            list ->
                Words.items(list).stream()
                    .filter(it -> !it.matches("150(20|21|90)|419[01]"))
                    .collect(Collectors.joining(",")))
        .findFirst();
  }

  /** Istio aims probes and hooks at its agent, and tells the agent where they led, by path. */
  private static void restoreCalls(Container container, Json originals) {
    for (Container.Call call : container.calls()) {
      Json original = originals.get(call.handler().get("path").text());
      Node owner =
          container
              .node()
              .get(call.path().subList(0, call.path().size() - 1).toArray(String[]::new));
      for (String kind : List.of("httpGet", "tcpSocket", "grpc")) {
        if (original.has(kind)) {
          owner.remove("httpGet");
          owner.put(kind, Trees.nodeOf(original.get(kind)));
        }
      }
    }
  }
}
