package io.drainproxy.tools.policy;

import io.drainproxy.tools.objects.Mesh;
import java.util.EnumSet;
import java.util.Locale;

/** One thing that can be chosen for a workload, other than a setting of the sidecar. */
public enum Choice {
  IMAGE,
  /** The routing that an option asks for. */
  ASKED_ROUTING,
  ORDINARY,
  KEEP_HOOKS,
  REPLACE_HOOKS,
  CPU,
  MEMORY,
  MESH,
  SKIP_PORTS,
  SKIP_CONTAINERS,
  APP_PORT_ENV,
  TLS_SECRET,
  /** The ports that Istio skips already. Even an empty list says that the pod is in that mesh. */
  ISTIO_SKIPS,
  LINKERD_SKIPS,

  // No option makes the rest. They let a workload be injected again without the objects beside it.

  /** The routing that the pod has. */
  ROUTING,
  /** The pairs that the proxy relays, as the setting {@code ports} writes them. */
  PORTS,
  /** The user has led traffic to the proxy's ports, and that is not to be touched. */
  PORTS_BY_HAND,
  /** How long a clue said that clients keep coming: a balancer's name, or seconds. */
  LAG,
  NO_STARTUP_PROBE;

  public static Choice skipsOf(Mesh mesh) {
    return mesh == Mesh.ISTIO ? ISTIO_SKIPS : LINKERD_SKIPS;
  }

  /** Whether a later value adds to an earlier one, as items of a list with commas. */
  boolean adds() {
    return EnumSet.of(
            MESH, SKIP_PORTS, SKIP_CONTAINERS, APP_PORT_ENV, TLS_SECRET, ISTIO_SKIPS, LINKERD_SKIPS)
        .contains(this);
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
