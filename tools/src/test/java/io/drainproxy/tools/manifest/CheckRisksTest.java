package io.drainproxy.tools.manifest;

import static io.drainproxy.tools.manifest.Run.check;
import static io.drainproxy.tools.manifest.Run.inject;
import static io.drainproxy.tools.manifest.Samples.BY_PORT;
import static io.drainproxy.tools.manifest.Samples.NUMERIC;
import static io.drainproxy.tools.manifest.Samples.WEB;
import static io.drainproxy.tools.manifest.Samples.edit;
import static io.drainproxy.tools.manifest.Samples.withAnnotations;
import static io.drainproxy.tools.manifest.Samples.withApp;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import io.drainproxy.tools.kube.Json;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** What loses requests although the sidecar is set up rightly, or is not there. */
class CheckRisksTest {
  private static final String INJECTED = inject(WEB).output();
  private static final String ISTIO = "sidecar.istio.io/inject: 'true'";

  private static String withSpec(String yaml, String fields) {
    return edit(yaml, "spec:\n", "spec:\n" + fields.indent(2));
  }

  private static String rolling(int replicas, String limits) {
    return withSpec(
        WEB, "replicas: %d\nstrategy: {rollingUpdate: {%s}}".formatted(replicas, limits));
  }

  private static String hook(String yaml, String preStop) {
    return withApp(yaml, "lifecycle: {preStop: " + preStop + "}");
  }

  /** These are there before the sidecar comes, and stay. */
  static Stream<Arguments> ofTheWorkload() {
    return Stream.of(
        arguments("recreate", withSpec(WEB, "strategy: {type: Recreate}")),
        arguments("max-unavailable", rolling(3, "maxUnavailable: 100%")),
        arguments("max-unavailable", rolling(2, "maxUnavailable: 2")),
        arguments("max-unavailable", rolling(1, "maxSurge: 0")),
        arguments(
            "max-unavailable",
            withSpec(
                edit(WEB, "Deployment", "DaemonSet"),
                "updateStrategy: {rollingUpdate: {maxUnavailable: 100%}}")),
        arguments("one-replica", edit(WEB, "Deployment", "StatefulSet")),
        arguments("service-port", WEB + "    - {port: 81, targetPort: admin}\n"),
        arguments("service-port", edit(NUMERIC, "targetPort: 8080", "targetPort: 8081")),
        arguments("service-keeps-pods", WEB + "  publishNotReadyAddresses: true\n"),
        arguments("probe-port", withApp(WEB, "livenessProbe: {tcpSocket: {port: 8081}}")),
        arguments("probe-port", withApp(WEB, "livenessProbe: {tcpSocket: {port: web}}")));
  }

  @ParameterizedTest(name = "{index}: {0}")
  @MethodSource("ofTheWorkload")
  void aRiskIsNamedBeforeAndAfterInject(String rule, String plain) {
    String injected = inject(plain).output();

    assertThat(rules(plain, "risks")).containsExactlyInAnyOrder("no-hook", rule);
    assertThat(rules(injected, "risks")).containsExactly(rule);
    assertThat(check(injected, "--strict").exit()).isEqualTo(1);
  }

  static Stream<Arguments> others() {
    String sleeping = hook(WEB, "{sleep: {seconds: 20}}");
    return Stream.of(
        arguments("sleep-only", hook(WEB, "{exec: {command: [sleep, '5']}}")),
        arguments("own-hook", hook(WEB, "{exec: {command: [nginx, -s, quit]}}")),
        arguments("no-readiness", edit(WEB, "readinessProbe", "livenessProbe")),
        arguments(
            "service-selector",
            edit(INJECTED, "selector:\n    app: web", "selector:\n    app: wbe")),
        arguments("mesh-exits-first", withAnnotations(sleeping, ISTIO)),
        arguments("mesh-exits-first", withAnnotations(sleeping, "linkerd.io/inject: enabled")),
        arguments(
            "mesh-exits-first", INJECTED + Samples.namespace("labels: {istio-injection: enabled}")),
        arguments(
            "mesh-exits-first",
            inject(
                    withAnnotations(
                        WEB, ISTIO + "\nproxy.istio.io/config: 'terminationDrainDuration: 10s'"))
                .output()),
        arguments("tls-unread", inject(edit(WEB, "path: /health", "scheme: HTTPS")).output()),
        arguments("client-bypass", inject(WEB, BY_PORT).output() + "  clusterIP: None\n"),
        arguments(
            "client-bypass",
            inject(withApp(WEB, "env: [{name: EUREKA_URL, value: x}]"), BY_PORT).output()),
        arguments("old-sidecar", inject(WEB, "--image=example.com/drain-proxy:0.0.9").output()),
        arguments("sidecar-memory", inject(WEB, "--memory=32Mi:64Mi").output()),
        arguments(
            "no-readiness",
            inject(WEB, BY_PORT)
                .output()
                .replaceFirst(" {10}readinessProbe:\n.*\n.*/ready\n( {12}.*\n)+", "")),
        arguments("no-settling", inject(WEB, "--set=settle.max=0").output()));
  }

  @ParameterizedTest(name = "{index}: {0}")
  @MethodSource("others")
  void aRiskIsNamed(String rule, String manifest) {
    assertThat(rules(manifest, "risks")).containsOnlyOnce(rule);
  }

  static Stream<String> safe() {
    return Stream.of(
            WEB,
            rolling(3, "maxUnavailable: 99%"),
            rolling(4, "maxSurge: 0"),
            rolling(0, "maxUnavailable: 1"),
            withSpec(edit(WEB, "Deployment", "StatefulSet"), "replicas: 2"),
            withAnnotations(WEB, ISTIO),
            withAnnotations(WEB, "linkerd.io/inject: enabled"),
            withApp(WEB, "args: ['--health=:8081']\nlivenessProbe: {tcpSocket: {port: 8081}}"),
            WEB + "  clusterIP: None\n  publishNotReadyAddresses: true\n")
        .map(plain -> inject(plain).output());
  }

  @ParameterizedTest(name = "{index}")
  @MethodSource("safe")
  void whatIsSafePassesEvenStrictly(String manifest) {
    assertThat(check(manifest, "--strict").output())
        .isEqualTo("0 faults in 1 workload with the sidecar\n");
  }

  @Test
  void aProxyThatTookThePortsNumberIsNotBypassed() {
    String moved = inject(NUMERIC + "  clusterIP: None\n", "--app-port-env=PORT").output();

    assertThat(rules(moved, "risks")).isEmpty();
  }

  @Test
  void whatIsOnlyWorthKnowingIsANotice() {
    String shell = withApp(WEB, "command: [sh, -c, 'java -jar app.jar']");
    String script =
        withApp(WEB, "command: [/bin/bash, -ec]\nargs: ['exec 2>&1; migrate && serve']");
    String health = withApp(WEB, "livenessProbe: &p {tcpSocket: {port: 1}}\nstartupProbe: *p");

    assertThat(rules(inject(shell).output(), "notices")).containsExactly("shell");
    assertThat(rules(inject(script).output(), "notices")).containsExactly("shell");
    assertThat(rules(health, "notices")).containsOnly("probe-port");
    String first = Samples.resource("release-0.1.0/named.yaml");
    assertThat(rules(first, "risks")).containsExactly("old-sidecar");
    assertThat(rules(first.replace(":0.1.0", ":latest"), "notices")).containsExactly("old-sidecar");
    assertThat(check(inject(shell).output(), "--strict").output())
        .contains(": notice: container app");
  }

  @Test
  void workloadsWithoutTheSidecarAreNamed() {
    String fleet =
        WEB
            + "---\n"
            + WEB.replace("web", "cache").replace("8080", "6379").replace("http\n", "tcp\n");

    assertThat(check(fleet).output())
        .contains("in.yaml:2: Deployment/web: risk: container app has no preStop hook")
        .contains("and in need of it: Deployment/web\n", "in no need of it: Deployment/cache\n")
        .endsWith("0 faults in 0 workloads with the sidecar; 2 workloads without it; 1 risk\n");
    assertThat(check(fleet, "--strict").exit()).isEqualTo(1);
  }

  /** Also holds that {@code check} passes. */
  private static List<String> rules(String manifest, String list) {
    return Json.parse(check(manifest, "--json").output()).items(list).stream()
        .map(it -> it.text("rule"))
        .toList();
  }
}
