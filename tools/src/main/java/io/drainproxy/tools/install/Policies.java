package io.drainproxy.tools.install;

import static java.util.Map.entry;

import io.drainproxy.redirect.Installer;
import io.drainproxy.tools.manifest.inject.MeshEdits;
import io.drainproxy.tools.manifest.model.Container;
import io.drainproxy.tools.manifest.model.Marker;
import io.drainproxy.tools.manifest.model.Mesh;
import io.drainproxy.tools.manifest.model.PodSecurity;
import io.drainproxy.tools.manifest.plan.DataStores;
import io.drainproxy.tools.manifest.plan.HookPlanner;
import io.drainproxy.tools.manifest.plan.InjectOptions;
import io.drainproxy.tools.manifest.plan.Planner;
import io.drainproxy.tools.manifest.plan.RoutePlanner;
import io.drainproxy.tools.manifest.plan.Sizing;
import io.drainproxy.tools.manifest.plan.Times;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.IntStream;

/** The admission policies and their bindings, as YAML. */
final class Policies {
  /** How far from its usual number a free port is looked for. */
  private static final int PORTS_TRIED = 100;

  /** Without a namespace of its own, a reference is to every such object in the pod's. */
  private static final String EVERY_ONE =
      "paramRef: {selector: {}, parameterNotFoundAction: Allow}";

  private final Profile profile;
  private final Map<String, String> values = new HashMap<>(rulesOfInject());

  /** Throws a {@code UserError} if the options are not valid. */
  Policies(InjectOptions options, Profile profile) {
    this.profile = profile;
    values.putAll(PodExpressions.of(options));
    values.put("routing", Cel.string(options.routing().isPresent() ? "redirect" : "auto"));
    values.put("name", Cel.string(profile.policyName()));
    values.put("labels", profile.objectLabels().toString());
    values.put("labelValues", Cel.strings(profile.labelValues()));
  }

  /**
   * Returns one document for each object.
   *
   * @param onlyPrivileged whether a namespace that names no Pod Security level forbids the redirect
   */
  List<String> documents(String apiVersion, boolean onlyPrivileged) {
    Map<String, String> all = new HashMap<>(values);
    all.put("apiVersion", apiVersion);
    all.put("defaultLevel", Cel.string(onlyPrivileged ? "" : "privileged"));
    List<String> documents = new ArrayList<>();
    // The guards are applied first, so that no pod is injected before they are there.
    for (String part : List.of("limits", "quota", "inject")) {
      boolean guard = !part.equals("inject");
      all.put("policy", profile.policyName() + (guard ? "." + part : ""));
      all.put("paramRef", guard ? EVERY_ONE : "");
      documents.add(Template.fill(part + ".yaml", all));
      documents.add(Template.fill("binding.yaml", all));
    }
    return documents;
  }

  /** The tables and patterns by which {@code inject} decides. */
  private static Map<String, String> rulesOfInject() {
    Set<String> storeNames = new TreeSet<>(DataStores.PORTS.values());
    storeNames.addAll(DataStores.OTHER_NAMES);
    return Map.ofEntries(
        entry("injectKey", Cel.string(Marker.INJECT.key())),
        entry("routingKey", Cel.string(Marker.ROUTING.key())),
        entry("skipPortsKey", Cel.string(Marker.SKIP_PORTS.key())),
        entry("skipContainersKey", Cel.string(Marker.SKIP_CONTAINERS.key())),
        entry("replacedKey", Cel.string(Marker.REPLACED.key())),
        entry("injectedByKey", Cel.string(Marker.INJECTED_BY.key())),
        entry("leftAloneKey", Cel.string(Marker.LEFT_ALONE.key())),
        entry("addedNames", Cel.strings(List.of(Container.REDIRECTOR, Container.PROXY))),
        entry("proxyImage", Cel.wholeMatch(Container.PROXY_IMAGE)),
        entry("enforceKey", Cel.string(PodSecurity.ENFORCE)),
        entry("gvisor", Cel.wholeMatch(PodSecurity.GVISOR)),
        entry("seLinuxTypes", Cel.strings(new TreeSet<>(PodSecurity.SELINUX_TYPES))),
        entry("volumeFields", Cel.strings(new TreeSet<>(PodSecurity.VOLUMES))),
        entry("sysctls", Cel.strings(new TreeSet<>(PodSecurity.SYSCTLS))),
        entry("storeNames", Cel.strings(storeNames)),
        entry("storePorts", Cel.list(new TreeSet<>(DataStores.PORTS.keySet()))),
        entry("webName", Cel.wholeMatch(DataStores.WEB)),
        entry("mostPorts", Integer.toString(Installer.MOST_PORTS)),
        entry("offsets", Cel.list(IntStream.range(0, PORTS_TRIED).boxed().toList())),
        entry("listenPort", Integer.toString(RoutePlanner.REDIRECT_LISTEN_PORT)),
        entry("shell", Cel.wholeMatch(Container.SHELL)),
        entry("scriptOption", Cel.wholeMatch(Container.SCRIPT_OPTION)),
        entry("sleep", Cel.wholeMatch(HookPlanner.SLEEP)),
        entry("leastForApp", Integer.toString(Times.LEAST_FOR_APP)),
        entry("longestGrace", Long.toString(Planner.LONGEST_GRACE.toSeconds())),
        entry("leastMemory", Cel.string(Sizing.LEAST_MEMORY.text())),
        entry("exclusions", Cel.strings(MeshEdits.EXCLUSIONS)),
        entry("istioConfig", Cel.string(Mesh.ISTIO_CONFIG)),
        entry("istioWait", Cel.string(Mesh.ISTIO_WAIT)),
        entry("linkerdWait", Cel.string(Mesh.LINKERD_WAIT)),
        entry("meshLinger", Integer.toString(Mesh.USUAL_LINGER_SECONDS)));
  }
}
