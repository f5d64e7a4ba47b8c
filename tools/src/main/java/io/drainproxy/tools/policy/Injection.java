package io.drainproxy.tools.policy;

import io.drainproxy.config.Settings;
import io.drainproxy.tools.objects.Container;
import io.drainproxy.tools.objects.Routing;
import io.drainproxy.tools.yaml.Node;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * How a workload is to be protected.
 *
 * @param choices those that give this again, even without the objects beside the workload
 * @param variables the sidecar's environment, from which {@code settings} were read
 * @param keptSide where the app's own hooks run, if any is kept
 * @param signalled the container whose user and group the sidecar must take, to signal it
 * @param sizes the added containers' resources, by name
 */
public record Injection(
    Choices choices,
    Routing routing,
    List<ProxiedPort> ports,
    Map<String, String> variables,
    Settings settings,
    List<Hook> hooks,
    Optional<HookSide> keptSide,
    Optional<Container> signalled,
    Map<String, Size> sizes,
    List<Note> notes)
    implements Decision {
  /**
   * A container whose preStop is to wait for the drain.
   *
   * @param chained whether its own shell hook runs as a part of the new one
   */
  public record Hook(Container container, boolean chained) {}

  /** Something that the user should know, about a value of the input. */
  public record Note(Node at, String text) {}

  public boolean chainsShell() {
    return hooks.stream().anyMatch(Hook::chained);
  }

  /** Whether the patch hands the app's ports over to the proxy. */
  public boolean takesPorts() {
    return routing == Routing.PORT && !choices.has(Choice.PORTS_BY_HAND);
  }
}
