package io.drainproxy.tools.manifest.model;

import io.drainproxy.tools.hook.ShellHook;
import io.drainproxy.tools.manifest.yaml.Node;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * One container of a pod.
 *
 * @param list the key that it stands under: {@code containers} or {@code initContainers}
 */
public record Container(String list, Node node) {
  /** The name of the container that {@code inject} adds. */
  public static final String PROXY = "drain-proxy";

  /** The name of the init container that installs the redirect's rules. */
  public static final String REDIRECTOR = "drain-proxy-redirect";

  /** The user and group of the proxy's image. */
  public static final int PROXY_USER = 65532;

  /** The admin port of a sidecar that is not told another. */
  public static final int DEFAULT_ADMIN_PORT = 9901;

  /** What a new pod gets instead, since apps bind the default without declaring it. */
  public static final int USUAL_ADMIN_PORT = 27_901;

  /** The path of a hook that waits for a drain, and starts none. */
  public static final String JOIN_PATH = "/drain?join";

  public static final String ORDINARY = "containers";
  public static final String INIT = "initContainers";

  public static final Pattern PROXY_IMAGE = Pattern.compile("(.*/)?drain-proxy([:@][^/]*)?");
  public static final Pattern SHELL = Pattern.compile("(.*/)?(sh|bash|ash|dash|zsh|ksh)");
  private static final Pattern PASSES_SIGNAL_ON =
      Pattern.compile("(^|[\\s;&|({])(trap\\s|exec\\s+(?!\\d*[<>]))");
  private static final Pattern COMPOUND = Pattern.compile("[;&|\\n<>(]");
  public static final Pattern SCRIPT_OPTION = Pattern.compile("-[a-z]*c[a-z]*");

  /**
   * A probe or a hook that calls a port.
   *
   * @param path the keys from the container to the handler, such as {@code livenessProbe, httpGet}
   */
  public record Call(List<String> path, Node handler) {
    public boolean isProbe() {
      return !path.getFirst().equals("lifecycle");
    }
  }

  public String name() {
    return node.get("name").text();
  }

  public boolean isInit() {
    return list.equals(INIT);
  }

  /** Whether it runs for as long as the pod does. */
  public boolean isLongRunning() {
    return !isInit() || node.get("restartPolicy").text().equals("Always");
  }

  /** Whether it runs the sidecar, as opposed to another command of the same image. */
  public boolean isProxy() {
    List<String> args = words(node.get("args"));
    return (name().equals(PROXY) || hasProxyImage())
        && (args.isEmpty() || args.getFirst().startsWith("--config"))
        && node.get("command").items().stream().skip(1).allMatch(this::isSidecarWord);
  }

  /** Whether it runs {@code drain-proxy redirect}. */
  boolean isRedirector() {
    return (name().equals(REDIRECTOR) || hasProxyImage()) && commandLine().contains("redirect");
  }

  /** Whether its image's tag says that it is {@link SidecarImage#isBeforeLease}. */
  public boolean isBeforeLease() {
    return SidecarImage.DEFAULT.isBeforeLease(node.get("image").text());
  }

  private boolean hasProxyImage() {
    String image = node.get("image").text();
    return image.contains(PROXY) && PROXY_IMAGE.matcher(image).matches();
  }

  private boolean isSidecarWord(Node word) {
    return !List.of("drill", "inject", "uninject", "check", "drain", "status", "redirect")
        .contains(word.text());
  }

  public List<Node> ports() {
    return node.get("ports").items();
  }

  /** Returns the number of one of {@link #ports}, or 0 if it has none. */
  public static int numberOf(Node port) {
    return port.get("containerPort").integer().orElse(0);
  }

  /** Whether a port of a container or of a Service is TCP. */
  public static boolean isTcp(Node port) {
    return !port.get("protocol").isPresent() || port.get("protocol").text().equalsIgnoreCase("TCP");
  }

  public Optional<Node> tcpPort(int number) {
    return ports().stream().filter(port -> isTcp(port) && numberOf(port) == number).findFirst();
  }

  /** Resolves a port as the kubelet does for probes and hooks: a name only in this container. */
  public Optional<Integer> resolve(Node port) {
    return port.integer()
        .or(
            () ->
                port.isString()
                    ? node.get("ports").named(port.text()).get("containerPort").integer()
                    : Optional.empty());
  }

  public Node preStop() {
    return node.get("lifecycle", "preStop");
  }

  /** Whether its preStop is a GET of {@code /drain}, on whatever port. */
  public boolean hasDrainHook() {
    return pathOf(preStop().get("httpGet")).equals("/drain");
  }

  /** Returns the command of its preStop, if that is an {@code exec}. */
  public List<String> hookCommand() {
    return words(preStop().get("exec", "command"));
  }

  /** Whether its preStop, of whatever kind, lasts as long as the drain. */
  public boolean waitsForDrain() {
    return hasDrainHook() || callsDrain() || ShellHook.isChained(hookCommand());
  }

  /** Whether an exec hook does what the drain hook does, with curl or with the command. */
  public boolean callsDrain() {
    return String.join(" ", hookCommand())
        .matches("(?s).*(:\\d+/drain|drain-proxy (drain|hook))\\b.*");
  }

  /** Returns the path that an {@code httpGet} asks for, without its query. */
  public static String pathOf(Node httpGet) {
    String path = httpGet.get("path").text().replaceFirst("\\?.*", "");
    return path.startsWith("/") ? path : "/" + path;
  }

  public List<Call> calls() {
    List<Call> calls = new ArrayList<>();
    for (String owner :
        List.of(
            "startupProbe",
            "readinessProbe",
            "livenessProbe",
            "lifecycle.postStart",
            "lifecycle.preStop")) {
      for (String kind : List.of("httpGet", "tcpSocket", "grpc")) {
        String[] path = (owner + "." + kind).split("\\.", -1);
        if (node.get(path).isPresent()) {
          calls.add(new Call(List.of(path), node.get(path)));
        }
      }
    }
    return calls;
  }

  /** Returns {@code command} and {@code args} together. */
  public List<String> commandLine() {
    return Stream.of("command", "args").flatMap(key -> words(node.get(key)).stream()).toList();
  }

  /** Whether its command is a script whose shell will not pass the stop signal on. */
  public boolean runsBelowShell() {
    List<String> command = commandLine();
    Optional<String> script = scriptOf(command).map(String::strip);
    if (script.isEmpty() || PASSES_SIGNAL_ON.matcher(script.get()).find()) {
      return false;
    }
    // Bash gives way to a lone command by itself. Whether "sh" does depends on the image.
    String plain = script.get().replace("\\\n", " ").replace("$(", "");
    return !command.getFirst().endsWith("bash") || COMPOUND.matcher(plain).find();
  }

  /** Whether it may change the rules of the pod's network namespace, if it is root. */
  public boolean hasNetAdmin() {
    Node context = node.get("securityContext");
    return context.get("privileged").isTrue()
        || words(context.get("capabilities", "add")).stream()
            .anyMatch(name -> name.matches("(?i)(CAP_)?NET_ADMIN|ALL"));
  }

  public static List<String> words(Node list) {
    return list.items().stream().map(Node::text).toList();
  }

  public static boolean startsShell(List<String> command) {
    return !command.isEmpty() && SHELL.matcher(command.getFirst()).matches();
  }

  /** Returns the script of a command line such as {@code sh -c SCRIPT}. */
  public static Optional<String> scriptOf(List<String> command) {
    if (!startsShell(command)) {
      return Optional.empty();
    }
    return command.stream()
        .dropWhile(word -> !SCRIPT_OPTION.matcher(word).matches())
        .filter(word -> !word.startsWith("-"))
        .findFirst();
  }
}
