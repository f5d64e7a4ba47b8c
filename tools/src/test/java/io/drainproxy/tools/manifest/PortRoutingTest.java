package io.drainproxy.tools.manifest;

import static io.drainproxy.tools.manifest.Run.injectSoundly;
import static io.drainproxy.tools.manifest.Run.leftAlone;
import static io.drainproxy.tools.manifest.Samples.BY_PORT;
import static io.drainproxy.tools.manifest.Samples.NUMERIC;
import static io.drainproxy.tools.manifest.Samples.WEB;
import static io.drainproxy.tools.manifest.Samples.app;
import static io.drainproxy.tools.manifest.Samples.documents;
import static io.drainproxy.tools.manifest.Samples.edit;
import static io.drainproxy.tools.manifest.Samples.policy;
import static io.drainproxy.tools.manifest.Samples.proxy;
import static io.drainproxy.tools.manifest.Samples.variable;
import static io.drainproxy.tools.manifest.Samples.withApp;
import static io.drainproxy.tools.manifest.Samples.workload;
import static io.drainproxy.tools.manifest.Samples.yaml;
import static org.assertj.core.api.Assertions.assertThat;

import io.drainproxy.tools.yaml.Node;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Old and new pods stand behind one Service during the first rollout, and both must answer. */
class PortRoutingTest {
  private static final String TWO_NUMBERS = NUMERIC + "    - port: 9090\n";

  @Test
  void aNamedTargetMovesToTheProxyAndProbesKeepTheApp() {
    String out = injectSoundly(WEB, BY_PORT).out();

    assertThat(workload(out).resolve(Node.of("http"))).contains(8000);
    assertThat(app(out).get("readinessProbe", "httpGet", "port")).isEqualTo(Node.of(8080));
    assertThat(documents(out).getLast()).isEqualTo(documents(WEB).getLast());
  }

  @Test
  void aNumericTargetIsSwitchedToTheNameThatOldPodsHaveToo() {
    for (String plain : List.of(NUMERIC, edit(WEB, "80\n      targetPort: http", "8080"))) {
      Run run = injectSoundly(plain, BY_PORT);

      assertThat(workload(run.out()).routes().getFirst().target()).isEqualTo(Node.of("http"));
      assertThat(run.err()).contains("rollout undo can go back only to revisions");
    }
  }

  @Test
  void aNumericTargetWithNoNameIsLeftWithTheChoices() {
    assertThat(leftAlone(Samples.UNNAMED, BY_PORT))
        .contains("Service/web targets port 8080", "--app-port-env NAME", "--routing redirect");
  }

  @Test
  void aServiceIsSwitchedOnlyIfAllItsPodsHaveTheName() {
    String canary = edit(NUMERIC.split("---")[0], "  name: web\n", "  name: canary\n");

    injectSoundly(NUMERIC + "---\n" + canary, BY_PORT);
    assertThat(leftAlone(NUMERIC + "---\n" + canary.replace("http\n", "other\n"), BY_PORT))
        .contains("also selects Deployment/canary");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          tty: true                                     | 18080
          env: [{name: OTHER, value: x}]                | 18080
          env: [{name: PORT, value: "8080"}]            | 18080
          env: [{name: PORT, value: "0.0.0.0:8080"}]    | 0.0.0.0:18080
          env: []                                       | 18080
          """)
  void withAVariableTheAppMovesAndTheProxyTakesItsNumber(String fields, String expected) {
    String out = injectSoundly(withApp(NUMERIC, fields), "--app-port-env", "PORT").out();

    assertThat(variable(app(out), "PORT")).isEqualTo(expected);
    assertThat(variable(proxy(out), "DRAIN_PORTS")).isEqualTo("8080:18080");
    assertThat(workload(out).resolve(Node.of("http"))).contains(8080);
    assertThat(app(out).get("readinessProbe", "httpGet", "port")).isEqualTo(Node.of(18080));
    assertThat(documents(out).getLast()).isEqualTo(documents(NUMERIC).getLast());
  }

  @Test
  void aVariableThatDoesNotHoldThePortIsNotOverwritten() {
    String other = withApp(NUMERIC, "env: [{name: PORT, valueFrom: {secretKeyRef: {name: s}}}]");

    assertThat(leftAlone(other, "--app-port-env", "PORT")).contains("cannot move the app");
  }

  @Test
  void aPortLeftInTheCommandIsPointedOut() {
    Run run = injectSoundly(withApp(NUMERIC, "args: [--port=8080]"), "--app-port-env", "PORT");

    assertThat(run.err()).contains("still mentions 8080", "$(PORT)");
  }

  @Test
  void theProxyMayTakeAPrivilegedPortWithoutBeingRoot() {
    String out = injectSoundly(NUMERIC.replace("8080", "80"), "--app-port-env", "PORT").out();

    assertThat(workload(out).spec().get("securityContext", "sysctls"))
        .isEqualTo(yaml("[{name: net.ipv4.ip_unprivileged_port_start, value: '0'}]"));
  }

  @Test
  void eachOfSeveralNumbersNeedsItsOwnVariableOrIsSkipped() {
    assertThat(leftAlone(TWO_NUMBERS, "--app-port-env", "PORT")).contains("9090=NAME");

    String both =
        injectSoundly(TWO_NUMBERS, "--app-port-env=8080=A", "--app-port-env=9090=B").out();
    String one = injectSoundly(TWO_NUMBERS, "--app-port-env=A", "--skip-ports=9090").out();

    assertThat(variable(proxy(both), "DRAIN_PORTS")).isEqualTo("8080:18080,9090:19090");
    assertThat(variable(proxy(one), "DRAIN_PORTS")).isEqualTo("8080:18080");
  }

  @Test
  void aPortThatAlsoTakesUdpCannotMove() {
    String port = "containerPort: 8080\n";
    String quic =
        edit(NUMERIC, port, port + "            - {containerPort: 8080, protocol: UDP}\n");

    assertThat(leftAlone(quic, "--app-port-env", "PORT")).contains("also takes UDP");
  }

  @Test
  void theProxyAvoidsPortsThatThePodUses() {
    String port = "containerPort: 8080\n";
    String busy = edit(WEB, port, "containerPort: 8000\n            - containerPort: 27901\n");

    String out = injectSoundly(busy, BY_PORT).out();

    assertThat(variable(proxy(out), "DRAIN_PORTS")).isEqualTo("8001:8000");
    assertThat(variable(proxy(out), "DRAIN_ADMIN_PORT")).isEqualTo("27902");
    assertThat(variable(proxy(out), "DRAIN_METRICS_PORT")).isEmpty();
  }

  @Test
  void aNetworkPolicyThatWouldBlockTheProxyStopsTheInjection() {
    assertThat(leftAlone(WEB + policy("[{port: 8080}]"), BY_PORT)).contains("first add port 8000");

    injectSoundly(WEB + policy("[{port: http}]"), BY_PORT);
    injectSoundly(WEB + policy("[{port: 8000, endPort: 9000}]"), BY_PORT);
    injectSoundly(NUMERIC + policy("[{port: 8080}]"), "--app-port-env", "PORT");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          networking.k8s.io/v1 | NetworkPolicy       | {podSelector: {matchLabels: {app: client}}, egress: [{to: [{podSelector: {matchLabels: {app: web}}}], ports: [{port: 8080}]}]}
          networking.k8s.io/v1 | NetworkPolicy       | {podSelector: {matchLabels: {app: client}}, egress: [{ports: [{port: 8080}]}]}
          security.istio.io/v1 | AuthorizationPolicy | {action: DENY, rules: [{to: [{operation: {ports: ["8080"]}}]}]}
          security.istio.io/v1 | AuthorizationPolicy | {rules: [{when: [{key: destination.port, values: ["8080"]}]}]}
          security.istio.io/v1 | PeerAuthentication  | {selector: {matchLabels: {app: web}}, portLevelMtls: {8080: {mode: STRICT}}}
          networking.istio.io/v1 | Sidecar           | {ingress: [{port: {number: 8080}}]}
          policy.linkerd.io/v1beta3 | Server         | {podSelector: {matchLabels: {app: web}}, port: 8080}
          projectcalico.org/v3 | NetworkPolicy       | {selector: "app == 'web' && tier != 'x'", ingress: [{protocol: TCP, destination: {ports: [8080]}}]}
          projectcalico.org/v3 | GlobalNetworkPolicy | {selector: "!(app == 'db')", ingress: [{destination: {notPorts: ["8080:8080"]}}]}
          crd.projectcalico.org/v1 | NetworkPolicy   | {selector: "app == 'client'", egress: [{destination: {selector: "has(app)", ports: [8080]}}]}
          policy.networking.k8s.io/v1alpha1 | AdminNetworkPolicy | {subject: {namespaces: {}}, ingress: [{ports: [{portNumber: {port: 8080}}]}]}
          policy.networking.k8s.io/v1alpha1 | BaselineAdminNetworkPolicy | {egress: [{to: [{pods: {podSelector: {matchLabels: {app: web}}}}], ports: [{portRange: {start: 8080, end: 8080}}]}]}
          policy.networking.k8s.io/v1alpha2 | ClusterNetworkPolicy | {subject: {namespaces: {}}, ingress: [{protocols: [{tcp: {destinationPort: {number: 8080}}}]}]}
          cilium.io/v2         | CiliumNetworkPolicy | {endpointSelector: {}, ingressDeny: [{toPorts: [{ports: [{port: "8080"}]}]}]}
          cilium.io/v2         | CiliumNetworkPolicy | {egress: [{toEndpoints: [{matchLabels: {"k8s:app": web}}], toPorts: [{ports: [{port: "8080"}]}]}]}
          """)
  void aRuleThatNamesTheAppsPortGoesOnMeaningWhatItDid(String version, String kind, String spec) {
    String rule = Samples.object(version, kind, spec);

    assertThat(leftAlone(WEB + rule, BY_PORT)).contains(kind + "/lock names port 8080");
    assertThat(injectSoundly(WEB + rule).out()).endsWith(rule);
    injectSoundly(WEB + rule.replace("8080", "5353"), BY_PORT);
    assertThat(Run.check(injectSoundly(WEB, BY_PORT).out() + rule).out()).contains("-policy]");
  }

  @Test
  void aPolicyOfAnyKindThatMentionsThePortIsNamedUntilItMentionsTheProxys() {
    String rule = Samples.object("example.com/v1", "GuardPolicy", "{allow: [{on: 8080}]}");

    assertThat(leftAlone(WEB + rule, BY_PORT)).contains("GuardPolicy/lock", "about other pods");
    injectSoundly(WEB + rule.replace("8080", "[8000, 8080]"), BY_PORT);
  }

  @Test
  void aRuleAboutOtherPodsOrOutsideAddressesDoesNotCount() {
    String egress =
        "{egress: [{to: [{ipBlock: {cidr: 192.0.2.0/24}}, {podSelector: {matchLabels: {app: db}}}],"
            + " ports: [{port: 8080}]}]}";

    injectSoundly(WEB + Samples.object("networking.k8s.io/v1", "NetworkPolicy", egress), BY_PORT);
  }

  @Test
  void aServiceInAnotherNamespaceDoesNotCount() {
    String apart =
        edit(
            edit(NUMERIC, "  name: web\nspec:", "  namespace: a\nspec:"),
            "  name: web\n",
            "  namespace: b\n");

    assertThat(injectSoundly(apart, BY_PORT).err()).contains("no Service in the input leads to");
  }

  @Test
  void trafficThatWillGoRoundTheProxyIsPointedOut() {
    String port = "containerPort: 8080\n";

    assertThat(injectSoundly(WEB + "  clusterIP: None\n", BY_PORT).err())
        .contains("headless Service/web");
    assertThat(injectSoundly(edit(WEB, port, port + "              hostPort: 80\n"), BY_PORT).err())
        .contains("its hostPort dial port 8080");
  }
}
