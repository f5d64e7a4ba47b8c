package io.drainproxy.tools.manifest.model;

import io.drainproxy.tools.manifest.yaml.Node;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;

/** A service mesh that puts a proxy of its own into a pod. */
public enum Mesh {
  ISTIO("istio-proxy", "sidecar.istio.io/nativeSidecar"),
  LINKERD("linkerd-proxy", "config.alpha.linkerd.io/proxy-enable-native-sidecar");

  public static final String ISTIO_CONFIG = "proxy.istio.io/config";
  public static final String ISTIO_WAIT = "terminationDrainDuration";
  public static final String LINKERD_WAIT =
      "config.alpha.linkerd.io/proxy-wait-before-exit-seconds";

  /** How long Istio's proxy outlives the app's stop signal when it is told nothing. */
  public static final int USUAL_LINGER_SECONDS = 5;

  private static final String ISTIO_SWITCH = "sidecar.istio.io/inject";
  private static final String LINKERD_SWITCH = "linkerd.io/inject";

  private final String container;
  private final String nativeSwitch;

  Mesh(String container, String nativeSwitch) {
    this.container = container;
    this.nativeSwitch = nativeSwitch;
  }

  /** Returns its name, as an option or an annotation gives it. */
  public String label() {
    return name().toLowerCase(Locale.ROOT);
  }

  /** Returns the name of its proxy's container. */
  public String container() {
    return container;
  }

  /** Returns the first mesh that {@link #isOrdinaryIn} the pod. */
  public static Optional<Mesh> ordinaryIn(Workload workload) {
    return Stream.of(values()).filter(mesh -> mesh.isOrdinaryIn(workload)).findFirst();
  }

  /** Whether the pod is to get the proxy, and nothing asks for it to be a native sidecar. */
  public boolean isOrdinaryIn(Workload workload) {
    boolean isNative =
        Stream.of(nativeSwitch, nativeSwitch.replace(".alpha.", ".beta."))
            .anyMatch(key -> inForce(workload, key).text().equals("true"));
    return !isNative
        && (workload.listed(Marker.MESH.key()).contains(label()) || isSwitchedOn(workload));
  }

  private boolean isSwitchedOn(Workload workload) {
    return this == ISTIO
        ? hasIstio(workload)
        : inForce(workload, LINKERD_SWITCH).text().matches("enabled|ingress");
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
    Node label = labels.get(ISTIO_SWITCH);
    String asked = (label.isPresent() ? label : workload.annotation(ISTIO_SWITCH)).text();
    return asked.isEmpty()
        ? ofNamespace.get("istio-injection").text().equals("enabled")
            || Stream.of(labels, ofNamespace).anyMatch(each -> each.get("istio.io/rev").isPresent())
        : asked.equals("true");
  }
}
