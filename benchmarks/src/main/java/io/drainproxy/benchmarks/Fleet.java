package io.drainproxy.benchmarks;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.snakeyaml.engine.v2.api.Load;
import org.snakeyaml.engine.v2.api.LoadSettings;
import tools.jackson.jr.ob.JSON;

/** Workloads drawn at random: as manifests, and as a cluster behind a stand-in for kubectl. */
final class Fleet {
  static final String MANIFESTS = "plain.yaml";
  static final String KUBECTL = "./kubectl";

  private static final int WORKLOADS_IN_A_NAMESPACE = 40;
  private static final String REPORT =
      """
      The drain was lossy: {"event":"drain","outcome":"lossy","results":{"delivered":40,"app_failed":1}}""";

  private final Random random;
  private final Map<String, List<Object>> byKind = new HashMap<>();

  private Fleet(long seed) {
    random = new Random(seed);
  }

  /** Writes both into a folder. Each workload has a Service, up to four pods and one Event. */
  static void write(Path folder, int workloads, long seed) throws IOException {
    Fleet fleet = new Fleet(seed);
    StringBuilder manifests = new StringBuilder();
    for (int i = 0; i < workloads; i++) {
      manifests.append(fleet.add(folder, i));
    }
    Files.writeString(folder.resolve(MANIFESTS), manifests);
    for (Map.Entry<String, List<Object>> kind : fleet.byKind.entrySet()) {
      JSON.std
          .with(JSON.Feature.PRETTY_PRINT_OUTPUT)
          .write(
              Map.of("items", kind.getValue()), folder.resolve(kind.getKey() + ".json").toFile());
    }
    Files.setPosixFilePermissions(
        Programs.configure("kubectl.sh", folder.resolve(KUBECTL), Map.of()),
        PosixFilePermissions.fromString("rwx------"));
  }

  /** Adds a workload to the cluster, and returns its manifest. */
  private String add(Path folder, int number) throws IOException {
    String name = oneOf("cart", "search", "billing-api", "web", "notifications") + "-" + number;
    String namespace = "team-" + number / WORKLOADS_IN_A_NAMESPACE;
    int replicas = random.nextInt(1, 5);
    Map<String, Object> values = variedValues();
    values.putAll(Map.of("name", name, "namespace", namespace, "replicas", replicas));
    String text =
        Files.readString(Programs.configure("workload.yaml", folder.resolve(MANIFESTS), values));
    List<Object> documents = new ArrayList<>();
    new Load(LoadSettings.builder().build()).loadAllFromString(text).forEach(documents::add);
    documents.forEach(document -> add(child(document)));

    Map<String, Object> spec = child(documents.getFirst(), "spec");
    String set = name + "-6b7f9c8d54";
    add(object("apps/v1", "ReplicaSet", owned(namespace, set, "Deployment", name), spec));
    for (int i = 0; i < replicas; i++) {
      Map<String, Object> metadata = owned(namespace, set + "-x4k2" + i, "ReplicaSet", set);
      metadata.putAll(child(spec, "template", "metadata"));
      Map<String, Object> pod = object("v1", "Pod", metadata, child(spec, "template", "spec"));
      pod.put("status", Map.of("conditions", List.of(Map.of("type", "Ready", "status", "True"))));
      add(pod);
    }
    add(
        Map.of(
            "kind", "Event",
            "metadata", Map.of("namespace", namespace, "name", name + ".1"),
            "reason", "DrainSpoiled",
            "lastTimestamp", Instant.now().minusSeconds(random.nextInt(3600)).toString(),
            "involvedObject", Map.of("kind", "Deployment", "name", name),
            "related", Map.of("name", set + "-old00"),
            "message", REPORT));
    return text;
  }

  private void add(Map<String, Object> object) {
    byKind.computeIfAbsent(String.valueOf(object.get("kind")), _ -> new ArrayList<>()).add(object);
  }

  private Map<String, Object> variedValues() {
    String port = oneOf("8080", "3000", "8000", "5000", "80");
    String variables =
        IntStream.range(0, random.nextInt(16))
            .mapToObj("\n            - {name: SETTING_%1$d, value: value-%1$d}"::formatted)
            .collect(Collectors.joining());
    return new HashMap<>(
        Map.of(
            "port", port,
            "target", oneOf(port, port, "http"),
            "version", "1." + random.nextInt(40) + ".0",
            "checksum", Long.toHexString(random.nextLong()),
            "grace", oneOf("30", "30", "45", "120"),
            "memory", oneOf("128", "256", "1024"),
            "variables", variables,
            "lifecycle", oneOf("{}", "{}", "{preStop: {exec: {command: [sleep, '10']}}}")));
  }

  private String oneOf(String... choices) {
    return choices[random.nextInt(choices.length)];
  }

  private static Map<String, Object> owned(
      String namespace, String name, String ownerKind, String owner) {
    Object reference = Map.of("kind", ownerKind, "name", owner, "controller", true);
    return new HashMap<>(
        Map.of("namespace", namespace, "name", name, "ownerReferences", List.of(reference)));
  }

  private static Map<String, Object> object(
      String apiVersion, String kind, Object metadata, Object spec) {
    return new HashMap<>(
        Map.of("apiVersion", apiVersion, "kind", kind, "metadata", metadata, "spec", spec));
  }

  @SuppressWarnings("unchecked") // the template's keys are all text
  private static Map<String, Object> child(Object parent, String... path) {
    Map<String, Object> at = (Map<String, Object>) parent;
    for (String key : path) {
      at = (Map<String, Object>) Objects.requireNonNull(at.get(key));
    }
    return at;
  }
}
