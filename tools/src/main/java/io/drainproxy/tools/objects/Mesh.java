package io.drainproxy.tools.objects;

import io.drainproxy.tools.text.Words;
import io.drainproxy.tools.yaml.Node;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A service mesh that puts a proxy of its own into a pod. */
public enum Mesh {
  ISTIO("sidecar.istio.io/nativeSidecar", "traffic.sidecar.istio.io/excludeInboundPorts"),
  LINKERD(
      "config.alpha.linkerd.io/proxy-enable-native-sidecar",
      "config.linkerd.io/skip-inbound-ports");

  public static final String ISTIO_CONFIG = "proxy.istio.io/config";
  public static final String ISTIO_WAIT = "terminationDrainDuration";
  public static final String LINKERD_WAIT =
      "config.alpha.linkerd.io/proxy-wait-before-exit-seconds";

  /** What Linkerd's chart skips in the whole mesh, unless it is told otherwise. */
  public static final String LINKERD_USUAL_SKIPS = "4567,4568";

  /** How long Istio's proxy outlives the app's stop signal when it is told nothing. */
  public static final int USUAL_LINGER_SECONDS = 5;

  private static final String ISTIO_SWITCH = "sidecar.istio.io/inject";
  private static final String LINKERD_SWITCH = "linkerd.io/inject";

  private final String nativeSwitch;
  private final String skipKey;

  Mesh(String nativeSwitch, String skipKey) {
    this.nativeSwitch = nativeSwitch;
    this.skipKey = skipKey;
  }

  /** Returns the name of its proxy's container. */
  public String container() {
    return this + "-proxy";
  }

  /** Returns the annotation that lists the ports which it leaves alone. */
  public String skipKey() {
    return skipKey;
  }

  /** Returns the first mesh that {@link #isOrdinaryIn} the pod. */
  public static Optional<Mesh> ordinaryIn(Workload workload) {
    return Stream.of(values()).filter(mesh -> mesh.isOrdinaryIn(workload)).findFirst();
  }

  /** Whether the pod is to get the proxy. */
  public boolean isIn(Workload workload) {
    return workload.listed(Marker.MESH.key()).contains(toString())
        || (this == ISTIO
            ? hasIstio(workload)
            : List.of("enabled", "ingress").contains(inForce(workload, LINKERD_SWITCH).text()));
  }

  /** Whether the pod is to get the proxy, and nothing asks for it to be a native sidecar. */
  public boolean isOrdinaryIn(Workload workload) {
    return isIn(workload)
        && Stream.of(nativeSwitch, nativeSwitch.replace(".alpha.", ".beta."))
            .noneMatch(key -> inForce(workload, key).text().equals("true"));
  }

  /**
   * Returns the ports that it skips for a pod, if the pod, its Namespace or its own settings tell.
   */
  public Optional<String> skipped(Workload workload) {
    Node written = inForce(workload, skipKey);
    String settings = this == ISTIO ? "istio-sidecar-injector" : "linkerd-config";
    Pattern key = Pattern.compile("(?:exclude|ignore)InboundPorts\"?: *[\"']?([\\d, -]*)");
    return written.isPresent()
        ? Optional.of(written.text())
        : workload.tree().ofKind("ConfigMap").stream()
            .filter(map -> map.name().startsWith(settings))
            .flatMap(map -> key.matcher(map.root().get("data", "values").text()).results())
            .map(found -> found.group(1).strip())
            .findFirst();
  }

  /** Whether a list of ports and ranges, as a mesh's annotation has it, holds a port. */
  public static boolean covers(String list, int port) {
    return Words.items(list).stream()
        .filter(item -> item.matches("\\d{1,5}(-\\d{1,5})?"))
        .map(item -> Stream.of(item.split("-", -1)).map(Integer::valueOf).toList())
        .anyMatch(range -> range.getFirst() <= port && port <= range.getLast());
  }

  /** Writes into a pod's metadata that it has the proxy, for a pod that was seen to have it. */
  public void mark(Node metadata, boolean isNative) {
    Node annotations = metadata.mappingAt("annotations");
    annotations.put(nativeSwitch, Boolean.toString(isNative));
    annotations.put(
        this == ISTIO ? ISTIO_SWITCH : LINKERD_SWITCH, this == ISTIO ? "true" : "enabled");
  }

  /** Linkerd takes an annotation from the namespace, until the pod has its own. */
  public static Node inForce(Workload workload, String key) {
    Node own = workload.annotation(key);
    return own.isPresent() || !key.contains("linkerd.io/")
        ? own
        : workload.namespace().metadata().get("annotations", key);
  }

  private static boolean hasIstio(Workload workload) {
    Node labels = workload.pod().get("metadata", "labels");
    Node ofNamespace = workload.namespace().metadata().get("labels");
    String asked = labels.get(ISTIO_SWITCH).textOr(workload.annotation(ISTIO_SWITCH).text());
    return asked.isEmpty()
        ? ofNamespace.get("istio-injection").text().equals("enabled")
            || Stream.of(labels, ofNamespace).anyMatch(each -> each.get("istio.io/rev").isPresent())
        : asked.equals("true");
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
