package io.drainproxy.tools.manifest;

import static io.drainproxy.tools.manifest.Run.injectSoundly;
import static io.drainproxy.tools.manifest.Samples.WEB;
import static io.drainproxy.tools.manifest.Samples.namespace;
import static io.drainproxy.tools.manifest.Samples.withAnnotations;
import static io.drainproxy.tools.manifest.Samples.workload;
import static io.drainproxy.tools.manifest.Samples.yaml;
import static org.assertj.core.api.Assertions.assertThat;

import io.drainproxy.tools.objects.Mesh;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Pods that Istio or Linkerd will add a proxy of its own to. */
class MeshTest {

  private static final String SKIPPED = "config.linkerd.io/skip-inbound-ports";
  private static final String ISTIO = namespace("labels: {istio-injection: enabled}");

  private static String annotation(String plain, String key, String... options) {
    return workload(injectSoundly(plain, options).out()).annotation(key).text();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
    25, 587   | --routing=redirect | 25, 587,27901
    25,27901  | --routing=redirect | 25,27901
    25,8080   | --routing=redirect | 25,8080,27901
    25,8080   | --routing=port     | 25,8080,8000,27901
    8070-8090 | --routing=port     | 8070-8090,8000,27901
    """)
  void exclusionsThatThePodHasGoOnHolding(String old, String routing, String expected) {
    assertThat(annotation(withAnnotations(WEB, SKIPPED + ": '" + old + "'"), SKIPPED, routing))
        .isEqualTo(expected);
  }

  @Test
  void anExclusionOfTheNamespaceIsNotOverridden() {
    assertThat(annotation(WEB + namespace("annotations: {" + SKIPPED + ": '25'}"), SKIPPED))
        .isEqualTo("25,27901");
  }

  @Test
  void theMeshsProxyIsToldToOutlastTheDrain() {
    String config = "proxy.istio.io/config";
    String wait = "config.alpha.linkerd.io/proxy-wait-before-exit-seconds";

    assertThat(
            yaml(annotation(withAnnotations(WEB, config + ": 'concurrency: 1'") + ISTIO, config)))
        .isEqualTo(yaml("{concurrency: 1, terminationDrainDuration: 35s}"));
    assertThat(annotation(withAnnotations(WEB, "linkerd.io/inject: enabled"), wait))
        .isEqualTo("35");
    assertThat(injectSoundly(WEB).out()).doesNotContain(config, wait);
  }

  @Test
  void thePodsStartDoesNotWaitOnAProbeThatOnlyALaterContainerCanRelay() {
    for (String meshed : List.of(WEB + ISTIO, withAnnotations(WEB, "linkerd.io/inject: enabled"))) {
      assertThat(injectSoundly(meshed).out()).doesNotContain("startupProbe");
    }
    String nativeMesh = withAnnotations(WEB, "sidecar.istio.io/nativeSidecar: 'true'") + ISTIO;
    assertThat(injectSoundly(nativeMesh).out()).contains("startupProbe");
  }

  @ParameterizedTest
  @CsvSource({"istio, terminationDrainDuration", "Linkerd, proxy-wait-before-exit-seconds"})
  void aMeshThatTheInputDoesNotShowCanBeNamedOnce(String mesh, String wait) {
    String injected = injectSoundly(WEB, "--mesh=" + mesh).out();

    assertThat(injected).contains(wait).doesNotContain("startupProbe");
    assertThat(Run.inject(injected).output()).isEqualTo(injected);
    assertThat(Run.uninject(injected).output()).isEqualTo(WEB);
  }

  @Test
  void aPodThatIstioHasRewrittenIsInjectedBeforeThatOrNotAtAll() {
    String status = "sidecar.istio.io/status: '{}'";
    assertThat(Run.leftAlone(withAnnotations(WEB, status))).contains("before istioctl kube-inject");

    String key = "        drainproxy.io/replaced";
    String both = Samples.edit(injectSoundly(WEB).out(), key, status.indent(8) + key);
    assertThat(Run.inject(both, "--strict").output()).isEqualTo(both);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"sidecar.istio.io/inject: 'false'", "sidecar.istio.io/nativeSidecar: 'true'"})
  void aProxyThatIsAbsentOrNativeIsNotTold(String annotation) {
    assertThat(injectSoundly(withAnnotations(WEB, annotation) + ISTIO).out())
        .doesNotContain("terminationDrainDuration");
  }

  @Test
  void portsThatAreSkippedForAWholeMeshStaySkipped() {
    String linkerd = withAnnotations(WEB, "linkerd.io/inject: enabled");
    String map = "---\nkind: ConfigMap\nmetadata: {name: %s}\ndata: {values: '%s'}\n";
    String istio = map.formatted("istio-sidecar-injector", "{\"excludeInboundPorts\": \"81\"}");

    assertThat(injectSoundly(WEB).out()).doesNotContain("istio", "linkerd");
    assertThat(injectSoundly(WEB + ISTIO).out()).doesNotContain("linkerd");
    assertThat(annotation(linkerd, SKIPPED)).isEqualTo("4567,4568,27901");
    assertThat(annotation(linkerd, SKIPPED, "--mesh-skips=Linkerd=25, 26"))
        .isEqualTo("25,26,27901");
    assertThat(
            annotation(
                linkerd + map.formatted("linkerd-config", "ignoreInboundPorts: 25"), SKIPPED))
        .isEqualTo("25,27901");
    assertThat(annotation(WEB + ISTIO + istio, Mesh.ISTIO.skipKey())).isEqualTo("81,27901");
  }
}
