package io.drainproxy.tools.manifest;

import static io.drainproxy.tools.manifest.Run.check;
import static io.drainproxy.tools.manifest.Samples.EXAMPLES;
import static io.drainproxy.tools.manifest.Samples.WEB;
import static io.drainproxy.tools.manifest.Samples.edit;
import static io.drainproxy.tools.manifest.Samples.policy;
import static io.drainproxy.tools.manifest.Samples.read;
import static io.drainproxy.tools.manifest.Samples.withApp;
import static io.drainproxy.tools.manifest.Samples.withPod;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import tools.jackson.jr.ob.JSON;

class CheckTest {
  private static final String GOOD = read(EXAMPLES.resolve("native-sidecar.yaml"));
  private static final String SIGNAL = read(EXAMPLES.resolve("direct-signal.yaml"));
  private static final String REDIRECT = read(EXAMPLES.resolve("redirect.yaml"));
  private static final String HOOK =
      "httpGet:\n                path: /drain\n                port: 27901";

  /** Marks the line of a manifest's one fault. */
  private static final String HERE = " # here";

  private static String with(String name, String value) {
    String first = "            - name: DRAIN_PORTS";
    return edit(
        GOOD, first, "            - {name: %s, %s}%s\n".formatted(name, value, HERE) + first);
  }

  private static String fault(String old, String replacement) {
    return edit(GOOD, old, replacement + HERE);
  }

  static Stream<Arguments> hookFaults() {
    String noExec = edit(GOOD, "command: [drain-proxy, drain]", "command: [\"true\"]");
    return Stream.of(
        arguments("hook-missing", fault(" containers:", " containers:\n        - name: worker")),
        arguments(
            "hook-missing", edit(edit(GOOD, HOOK, "sleep: {seconds: 5}"), "# holds", "# here")),
        arguments("hook-port", fault("port: 27901", "port: admin")),
        arguments("hook-port", fault("port: 27901", "port: \"27901\"")),
        arguments("hook-port", fault("port: 27901", "port: 9902")),
        arguments(
            "hook-port", fault("port: 27901", "port: 27901\n                host: localhost")),
        arguments("hook-port", fault("port: 27901", "port: 27901\n                scheme: HTTPS")),
        arguments(
            "hook-untrusted",
            edit(
                edit(noExec, "DRAIN_ADMIN_NODE_IP", "IP"),
                "name: drain-proxy",
                "name: drain-proxy" + HERE)),
        arguments(
            "hook-get",
            edit(GOOD, HOOK, "exec: {command: [curl, -fsS, 'localhost:27901/drain']}" + HERE)),
        arguments(
            "no-sidecar",
            withApp(WEB, "lifecycle: {preStop: {httpGet: {path: /drain, port: 27901}}}" + HERE)),
        arguments(
            "no-sidecar",
            withApp(WEB, "lifecycle: {preStop: {httpGet: {path: /drain, port: 9901}}}" + HERE)));
  }

  static Stream<Arguments> routingFaults() {
    return Stream.of(
        arguments("service-bypass", fault("targetPort: http", "targetPort: 8080")),
        arguments("service-bypass", GOOD + "    - {port: 9090}" + HERE),
        arguments(
            "service-bypass",
            edit(
                fault("targetPort: http", "targetPort: http"),
                "- containerPort: 8080",
                "- {name: http, containerPort: 8080}")),
        arguments("service-target", fault("targetPort: http", "targetPort: web")),
        arguments(
            "service-target",
            edit(fault("targetPort: http", "targetPort: http"), "8000:8080", "8001:8080")),
        arguments("admin-exposed", GOOD + "    - {port: 27901}" + HERE),
        arguments(
            "network-policy",
            GOOD + policy("[{port: 8080}]").replace("web", "native-sidecar").strip() + HERE));
  }

  static Stream<Arguments> settingFaults() {
    return Stream.of(
        arguments(
            "grace-period",
            edit(
                fault("name: DRAIN_GRACE_PERIOD", "name: DRAIN_GRACE_PERIOD"),
                "Seconds: 60",
                "Seconds: 90")),
        arguments("budget", with("DRAIN_SETTLE_MIN", "value: 38s")),
        arguments("budget", with("DRAIN_BALANCER", "value: nlb")),
        arguments("settings", with("DRAIN_SETLE_MIN", "value: 5s")),
        arguments("settings", with("DRAIN_SETTLE_MIN", "value: soon")),
        arguments("settings", with("DRAIN_SETTLE_MIN", "value: 5")));
  }

  static Stream<Arguments> podFaults() {
    String appUser =
        "          securityContext:\n            allowPrivilegeEscalation: false\n            cap";
    return Stream.of(
        arguments(
            "signal-namespace",
            edit(
                edit(SIGNAL, "Namespace: true", "Namespace: false"),
                "STOP_SIGNAL",
                "STOP_SIGNAL" + HERE)),
        arguments(
            "signal-user",
            edit(
                SIGNAL,
                appUser,
                appUser.replace("false", "false\n            runAsUser: 1" + HERE))),
        arguments(
            "signal-user",
            edit(
                SIGNAL,
                appUser,
                appUser.replace("false", "false\n            runAsGroup: 1" + HERE))),
        arguments(
            "app-port",
            edit(
                edit(GOOD, "name: DRAIN_PORTS", "name: DRAIN_PORTS" + HERE),
                "8000:8080",
                "8000:8081")),
        arguments("probe", fault("port: 8080\n", "port: http").replace(HERE, HERE + "\n")),
        arguments("probe", withApp(GOOD, "livenessProbe: {tcpSocket: {port: 8000}}" + HERE)),
        arguments(
            "probe", withApp(GOOD, "livenessProbe: {httpGet: {path: /drain, port: 27901}}" + HERE)),
        arguments("probe", fault("path: /live", "path: /ready")),
        arguments("probe", fault("path: /ready", "path: /live")),
        arguments("probe", fault("port: 9902", "port: 8000")),
        arguments(
            "port-clash",
            fault(
                "- containerPort: 8080",
                "- containerPort: 8080\n            - containerPort: 9902")),
        arguments(
            "placement",
            edit(
                    fault("name: drain-proxy", "name: drain-proxy"),
                    "restartPolicy: Always",
                    "tty: true")
                .replace("targetPort: http", "targetPort: 8000")),
        arguments(
            "placement",
            edit(
                GOOD,
                "      containers:\n",
                "        - {name: again, image: drain-proxy}" + HERE + "\n      containers:\n")),
        arguments("placement", withPod(GOOD, "hostNetwork: true" + HERE)));
  }

  static Stream<Arguments> redirectFaults() {
    String init = "name: drain-proxy-redirect";
    String marked = edit(REDIRECT, init, init + HERE);
    String ports = "- name: DRAIN_PORTS";
    return Stream.of(
        arguments(
            "redirect-settings", edit(edit(REDIRECT, ports, ports + HERE), "28000:", "28001:")),
        arguments("routing", with("DRAIN_ROUTING", "value: redirect")),
        arguments(
            "routing",
            edit(
                edit(REDIRECT, "DRAIN_ROUTING", "DRAIN_ROUTING" + HERE),
                "value: redirect",
                "value: port")),
        arguments("redirect-user", ofRedirector("{name: DRAIN_REDIRECT_USER, value: '1000'}")),
        arguments(
            "redirect-user",
            edit(edit(REDIRECT, "env:", "env:" + HERE), "runAsUser: 65532 #", "runAsUser: 1000 #")),
        arguments("settings", ofRedirector("{name: DRAIN_REDIRECT_USER, value: nobody}")),
        arguments("redirect-privilege", edit(REDIRECT, "runAsUser: 0", "runAsUser: 1" + HERE)),
        arguments(
            "redirect-privilege",
            edit(
                edit(REDIRECT, "runAsNonRoot: false", "privileged: false"),
                "Root: true",
                "Root: true" + HERE)),
        arguments(
            "redirect-privilege",
            edit(
                edit(REDIRECT, "[NET_ADMIN]", "[NET_RAW]"),
                "OnError\n          securityContext:",
                "OnError\n          securityContext:" + HERE)),
        arguments(
            "redirect-privilege",
            marked + Samples.namespace("labels: {pod-security.kubernetes.io/enforce: baseline}")),
        arguments(
            "placement", edit(marked, "[redirect]", "[redirect]\n          restartPolicy: Always")),
        arguments("service-bypass", REDIRECT + "    - {port: 9090}" + HERE));
  }

  private static String ofRedirector(String variable) {
    return edit(REDIRECT, "env:\n", "env:\n            - " + variable + HERE + "\n");
  }

  @ParameterizedTest(name = "{index}: {0}")
  @MethodSource({"hookFaults", "routingFaults", "settingFaults", "podFaults", "redirectFaults"})
  void aFaultIsNamedWithItsLineAndAFix(String rule, String manifest) {
    long line = manifest.lines().takeWhile(text -> !text.contains(HERE)).count() + 1;

    Run run = check(manifest);

    assertThat(run.exit()).as(run.err()).isEqualTo(1);
    assertThat(run.out().lines().filter(text -> !text.startsWith("Without the sidecar")))
        .satisfiesExactly(
            fault ->
                assertThat(fault).startsWith("in.yaml:" + line + ": ").endsWith("[" + rule + "]"),
            fix -> assertThat(fix).matches("  fix: .+"),
            summary -> assertThat(summary).startsWith("1 fault in"));
  }

  static Stream<String> sound() {
    return Stream.of(
        edit(GOOD, "targetPort: http", "targetPort: 8000"),
        GOOD + "    - {port: 9902, targetPort: drain-metrics}\n    - {port: 53, protocol: UDP}\n",
        edit(GOOD, HOOK, "exec: {command: [curl, -XPOST, 'http://127.0.0.1:27901/drain']}"),
        edit(GOOD, HOOK, "exec: {command: [sh, -c, 'curl -sd x localhost:27901/drain']}"),
        edit(GOOD, HOOK, "exec: {command: [wget, --post-data=, 'localhost:27901/drain']}"),
        withApp(GOOD, "command: [sh, -c, 'migrate && exec serve']"),
        withApp(GOOD, "command: [sh, -c, 'trap stop TERM; serve & wait']"),
        withApp(GOOD, "command: [bash, -c, 'serve --port $(PORT)']"),
        withApp(SIGNAL, "command: [sh, -c, 'migrate; serve']"),
        edit(with("APP_PORT", "value: '8080'"), "8000:8080", "8000:$(APP_PORT)"),
        GOOD + "  externalTrafficPolicy: Local\n",
        with("DRAIN_ROUTING", "value: port"),
        ofRedirector("{name: DRAIN_METRICS_PORT, value: '7000'}"),
        ofRedirector("{name: DRAIN_ADMIN_PORT, value: '7000'}"),
        REDIRECT + policy("[{port: 8080}]").replace("web", "redirect"));
  }

  @ParameterizedTest(name = "{index}")
  @MethodSource("sound")
  void whatWorksIsNoFault(String manifest) {
    assertThat(check(manifest).output()).startsWith("0 faults").hasLineCount(1);
  }

  @Test
  void aRefusedSettingDoesNotHideOtherFaults() {
    String three = edit(with("DRAIN_SETLE_MIN", "value: 5s"), "port: 27901", "port: 1");

    Map<String, Object> json =
        JSON.std.mapFrom(check(edit(three, "\"60\"", "long"), "--json").out());

    assertThat((List<?>) json.get("faults"))
        .extracting("rule")
        .containsExactly("settings", "settings", "hook-port");
    assertThat((List<?>) json.get("faults"))
        .first()
        .hasFieldOrPropertyWithValue("file", "in.yaml")
        .hasFieldOrPropertyWithValue("resource", "Deployment/native-sidecar");
  }

  @Test
  void settingsAreFollowedIntoAConfigMap() {
    String byKey = with("DRAIN_SETTLE_MIN", "valueFrom: {configMapKeyRef: {name: c, key: k}}");
    String whole =
        edit(
            GOOD,
            "          env:\n",
            "          envFrom: [{configMapRef: {name: c}}]\n          env:\n");

    assertThat(check(byKey + configMap("k: 1h")).out()).contains("[budget]");
    assertThat(check(whole + configMap("DRAIN_BALANCER: x")).out()).contains("[settings]");
    assertThat(check(byKey).output()).contains("cannot see the value of DRAIN_SETTLE_MIN");
  }

  @Test
  void aMountedSettingsFileIsJudgedToo() {
    String mounted =
        edit(
            withPod(
                with("DRAIN_CONFIG", "value: /etc/drain/a.conf"),
                "volumes: [{name: v, configMap: {name: c}}]"),
            "          env:\n",
            "          volumeMounts: [{name: v, mountPath: /etc/drain}]\n          env:\n");

    assertThat(check(mounted + configMap("a.conf: metrics.port = 8080")).out())
        .contains("8080 (metrics.port)");
    assertThat(check(mounted + configMap("a.conf: setle.min = 1")).out())
        .contains("unknown setting setle.min (line 1)");
    assertThat(check(mounted + configMap("a.conf: include \"other.conf\"")).output())
        .contains("cannot see the settings file /etc/drain/a.conf");
  }

  private static String configMap(String data) {
    return "---\nkind: ConfigMap\nmetadata: {name: c}\ndata:\n  " + data + "\n";
  }
}
