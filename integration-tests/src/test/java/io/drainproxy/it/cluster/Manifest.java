package io.drainproxy.it.cluster;

import io.drainproxy.it.manifest.Pipe;
import io.drainproxy.it.support.Json;
import io.drainproxy.it.support.Project;
import io.drainproxy.it.support.Unchecked;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.snakeyaml.engine.v2.api.Load;
import org.snakeyaml.engine.v2.api.LoadSettings;
import tools.jackson.jr.ob.JSON;

/** A Deployment and what goes with it, edited for a test as a user would edit an example. */
public final class Manifest {
  public static final String APP = "app";
  public static final String SIDECAR = "drain-proxy";

  private final List<Map<String, Object>> objects = new ArrayList<>();
  private final Map<String, Object> workload;

  private Manifest(String yaml) {
    parser().loadAllFromString(yaml).forEach(object -> objects.add(cast(object)));
    workload =
        objects.stream()
            .filter(object -> object.get("kind").equals("Deployment"))
            .findFirst()
            .orElseThrow();
  }

  public static Manifest parse(String yaml) {
    return new Manifest(yaml);
  }

  /** Returns a file of k8s-examples with the image under test, and an app that dies on SIGTERM. */
  public static Manifest example(String name) {
    String yaml =
        Unchecked.get(
            () -> Files.readString(Project.ROOT.resolve("k8s-examples/" + name + ".yaml")));
    return parse(yaml).set(SIDECAR, "image", Images.SIDECAR).app(Images.python("app.py"));
  }

  /** Returns an unprotected app that dies on SIGTERM, whose Service targets its port's number. */
  static Manifest byNumber() {
    return parse(Images.resource("by-number.yaml")).app(Images.python("app.py"));
  }

  /** Returns what {@code inject} makes of this, with the image under test. */
  public String injected(String... options) {
    return Pipe.through(
        this, Project.LAUNCHER, "inject", "--image", Images.SIDECAR, List.of(options));
  }

  /** Makes the container named app run a command in the apps image. */
  public Manifest app(List<String> command) {
    // With a small request, the pods of all the tests that run at once fit on a node of two cores.
    return set(APP, "image", Images.APPS)
        .set(APP, "command", command)
        .edit(APP, "resources: {requests: {cpu: 5m}}");
  }

  public Manifest set(String container, String field, Object value) {
    container(container).put(field, value);
    return this;
  }

  /** Replaces the fields of a container that this YAML map names. */
  public Manifest edit(String container, String yaml) {
    container(container).putAll(cast(parser().loadFromString(yaml)));
    return this;
  }

  public Manifest env(String container, String name, String value) {
    List<Map<String, Object>> env = list(container(container), "env");
    env.removeIf(variable -> variable.get("name").equals(name));
    env.add(Map.of("name", name, "value", value));
    return this;
  }

  /** Adds a second app container, with the first one's hook and limits but with no port. */
  public Manifest copyApp(String name) {
    Map<String, Object> copy = new LinkedHashMap<>(container(APP));
    copy.keySet().removeAll(List.of("ports", "readinessProbe"));
    copy.put("name", name);
    list(pod(), "containers").add(copy);
    return this;
  }

  public Manifest replicas(int count) {
    at(workload, "spec").put("replicas", count);
    return this;
  }

  /** Takes out a native sidecar and its hook, so that the Service reaches the app itself. */
  public Manifest withoutSidecar() {
    pod().remove("initContainers");
    container(APP).remove("lifecycle");
    return edit(APP, "ports: [{name: http, containerPort: 8080}]");
  }

  public Manifest preStopSleep(int seconds) {
    return edit(APP, "lifecycle: {preStop: {sleep: {seconds: " + seconds + "}}}");
  }

  /** Replaces the fields of the pod's spec that this YAML map names. */
  public Manifest editPod(String yaml) {
    pod().putAll(cast(parser().loadFromString(yaml)));
    return this;
  }

  public Manifest asJob() {
    pod().put("restartPolicy", "Never");
    workload.putAll(Map.of("apiVersion", "batch/v1", "kind", "Job"));
    at(workload, "spec").keySet().retainAll(List.of("template"));
    return this;
  }

  public Json podSpec() {
    return new Json(pod());
  }

  /** Returns one JSON document for each object, which is also YAML. */
  @Override
  public String toString() {
    return objects.stream()
        .map(JSON.std::asString)
        .collect(Collectors.joining("\n---\n", "---\n", "\n"));
  }

  private Map<String, Object> container(String name) {
    List<Map<String, Object>> all = new ArrayList<>(list(pod(), "containers"));
    all.addAll(list(pod(), "initContainers"));
    return all.stream()
        .filter(container -> container.get("name").equals(name))
        .findFirst()
        .orElseThrow(() -> new AssertionError("no container " + name + " in " + this));
  }

  private Map<String, Object> pod() {
    return at(at(at(workload, "spec"), "template"), "spec");
  }

  private static Map<String, Object> at(Map<String, Object> parent, String key) {
    return cast(parent.get(key));
  }

  private static List<Map<String, Object>> list(Map<String, Object> parent, String key) {
    return cast(parent.computeIfAbsent(key, _ -> new ArrayList<>()));
  }

  private static Load parser() {
    return new Load(LoadSettings.builder().build());
  }

  @SuppressWarnings("unchecked")
  private static <T> T cast(Object value) {
    return (T) value;
  }
}
