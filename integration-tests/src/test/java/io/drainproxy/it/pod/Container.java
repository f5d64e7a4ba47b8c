package io.drainproxy.it.pod;

import io.drainproxy.it.support.Child;
import io.drainproxy.it.support.Json;
import io.drainproxy.it.support.Needs;
import io.drainproxy.it.support.Pod;
import io.drainproxy.it.support.Project;
import io.drainproxy.it.support.SidecarSetup;
import io.drainproxy.it.support.Unchecked;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** One container of a {@link LocalPod}: a process with its user, capabilities and variables. */
public final class Container {
  /** The image's stand-in. It is outside the checkout, which the sidecar's user may not read. */
  private static final Path IMAGE = unpackForEveryone();

  final Json spec;

  private final Json podSpec;
  private final Network network;
  private final Map<String, String> environment = new HashMap<>();
  private final Path terminationLog;
  private final List<Child> runs = new CopyOnWriteArrayList<>();
  private List<String> wrapper = List.of();

  Container(Json spec, Json podSpec, Network network) {
    this.spec = spec;
    this.podSpec = podSpec;
    this.network = network;
    this.terminationLog =
        Unchecked.get(() -> allow(Files.createTempFile(IMAGE, "end", ""), "rw-rw-rw-"));
    environment.put("KUBERNETES_SERVICE_HOST", "192.0.2.254");
    environment.put("DRAIN_TERMINATION_LOG", terminationLog.toString());
    environment.put("JAVA_OPTS", String.join(" ", SidecarSetup.TEST_OPTIONS));
    for (Json variable : spec.has("env") ? spec.objects("env") : List.<Json>of()) {
      environment.put(variable.text("name"), valueOf(variable));
    }
  }

  private static String valueOf(Json variable) {
    return variable.has("value")
        ? variable.text("value")
        : Map.of("status.hostIP", Pod.NODE, "status.podIP", Pod.ADDRESS)
            .get(variable.text("valueFrom.fieldRef.fieldPath"));
  }

  public String name() {
    return spec.text("name");
  }

  /** Sets a variable for its later runs. */
  public Container env(String name, Object value) {
    environment.put(name, value.toString());
    return this;
  }

  /** Has its later runs begin with these words, as for a cgroup. */
  public Container below(List<String> words) {
    wrapper = words;
    return this;
  }

  public Child start() {
    List<String> command = spec.has("command") ? spec.texts("command") : List.of("drain-proxy");
    runs.add(exec(Project.command(command, spec.has("args") ? spec.texts("args") : List.of())));
    return process();
  }

  /** Runs another program in it. */
  public Child exec(List<String> command) {
    Object program =
        command.getFirst().equals("drain-proxy")
            ? IMAGE.resolve("bin/drain-proxy")
            : command.getFirst();
    List<String> arguments = command.subList(1, command.size());
    return network.keep(
        Child.startWith(
            environment, wrapper, network.inside().enter(), confinement(), program, arguments));
  }

  private List<String> confinement() {
    int user =
        spec.integer("securityContext.runAsUser", podSpec.integer("securityContext.runAsUser", 0));
    String added = "securityContext.capabilities.add";
    String capabilities =
        (spec.has(added) ? spec.texts(added) : List.<String>of())
            .stream()
                .map(name -> ",+" + name.toLowerCase(Locale.ROOT))
                .collect(Collectors.joining());
    List<String> words = new ArrayList<>(List.of(Needs.program("setpriv")));
    if (spec.has("securityContext.capabilities.drop")) {
      words.addAll(List.of("--inh-caps=-all", "--bounding-set=-all" + capabilities));
    }
    if (user != 0) {
      words.addAll(
          List.of("--reuid=" + user, "--regid=" + user, "--clear-groups", "env", "-C", "/"));
    }
    return words;
  }

  /** Returns its latest run. */
  public Child process() {
    return runs.getLast();
  }

  public boolean isRunning() {
    return !runs.isEmpty() && process().isAlive();
  }

  public int starts() {
    return runs.size();
  }

  public String log() {
    return runs.stream().map(Child::output).collect(Collectors.joining());
  }

  public String terminationMessage() {
    return Unchecked.get(() -> Files.readString(terminationLog));
  }

  boolean isSidecar() {
    return spec.has("restartPolicy");
  }

  /** Returns the number of a port that a probe or a hook names. */
  int port(Object nameOrNumber) {
    return nameOrNumber instanceof Number number
        ? number.intValue()
        : spec.objects("ports").stream()
            .filter(port -> port.has("name") && port.text("name").equals(nameOrNumber))
            .map(port -> port.integer("containerPort", 0))
            .findFirst()
            .orElseThrow();
  }

  private static Path unpackForEveryone() {
    Path folder =
        Unchecked.get(() -> allow(Files.createTempDirectory("drain-proxy-pod"), "rwxr-xr-x"));
    Runtime.getRuntime().addShutdownHook(new Thread(() -> delete(folder)));
    Child.run("chmod", "-R", "a+rX", Project.unpackArchive(folder));
    return folder;
  }

  private static Path allow(Path path, String permissions) throws IOException {
    return Files.setPosixFilePermissions(path, PosixFilePermissions.fromString(permissions));
  }

  private static void delete(Path folder) {
    try (Stream<Path> files = Unchecked.get(() -> Files.walk(folder))) {
      files.sorted(Comparator.reverseOrder()).forEach(file -> file.toFile().delete());
    }
  }
}
