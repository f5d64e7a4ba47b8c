package io.drainproxy.tools.manifest;

import static io.drainproxy.tools.manifest.Run.check;
import static io.drainproxy.tools.manifest.Run.inject;
import static io.drainproxy.tools.manifest.Run.injectSoundly;
import static io.drainproxy.tools.manifest.Run.uninject;
import static io.drainproxy.tools.manifest.Samples.BY_PORT;
import static io.drainproxy.tools.manifest.Samples.WEB;
import static io.drainproxy.tools.manifest.Samples.app;
import static io.drainproxy.tools.manifest.Samples.edit;
import static io.drainproxy.tools.manifest.Samples.proxy;
import static io.drainproxy.tools.manifest.Samples.redirector;
import static io.drainproxy.tools.manifest.Samples.resource;
import static io.drainproxy.tools.manifest.Samples.variable;
import static org.assertj.core.api.Assertions.assertThat;

import io.drainproxy.tools.objects.SidecarImage;
import io.drainproxy.tools.yaml.Node;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Which settings the sidecar and the init container each get, in new pods and in 0.2.0's. */
class RedirectSettingsTest {
  private static final String OLD_IMAGE = "--image=example.com/drain-proxy:0.1.0";

  @Test
  void theSidecarIsToldOfTheRedirectOnlyWhileItHasOne() {
    String redirected = injectSoundly(WEB).out();

    assertThat(variable(proxy(redirected), "DRAIN_ROUTING")).isEqualTo("redirect");
    assertThat(namesIn(redirector(redirected))).containsExactly("DRAIN_PORTS");
    assertThat(inject(redirected, BY_PORT).output()).doesNotContain("DRAIN_ROUTING");
  }

  @Test
  void theRoutingIsNoSettingToSet() {
    assertThat(inject(WEB, "--set=routing=port").refusal()).contains("--routing");
  }

  @Test
  void theInitContainerIsToldWhenTheAppTrustsTheProxy() {
    String out = injectSoundly(WEB, "--set=client-address=proxy-v2").out();
    String untold = edit(out, "value: proxy-v2", "value: none");

    assertThat(variable(redirector(out), "DRAIN_CLIENT_ADDRESS")).isEqualTo("proxy-v2");
    assertThat(check(out).output()).doesNotContain("notice");
    assertThat(check(untold, "--strict").output()).contains("notice", "[redirect-settings]");
  }

  @ParameterizedTest
  @ValueSource(strings = {"9901", "9902"})
  void theInitContainerIsToldOfTheSidecarsPortsIfTheAppHasADefaultOne(String port) {
    String out = injectSoundly(WEB.replace("8080", port)).out();

    for (String name : List.of("DRAIN_ADMIN_PORT", "DRAIN_METRICS_PORT")) {
      assertThat(variable(redirector(out), name)).isEqualTo(variable(proxy(out), name));
    }
  }

  @Test
  void anOlderImageGetsOnlyWhatItUnderstandsAndAllThatItsRulesNeed() {
    String old = inject(inject(WEB).output(), OLD_IMAGE).output();

    assertThat(old).doesNotContain("DRAIN_ROUTING");
    assertThat(variable(redirector(old), "DRAIN_ADMIN_PORT")).isEqualTo("27901");
    check(old).output();
  }

  @Test
  void anOlderImageThatIsPutInByHandIsAFault() {
    String old = inject(WEB).output().replace(SidecarImage.DEFAULT.name(), "drain-proxy:0.1.0");

    assertThat(check(old).out()).contains("[routing]", "[redirect-settings]");
  }

  @Test
  void anImageOfUnknownAgeIsPointedOutWhenItGainsTheSetting() {
    String old = resource("release-0.2.0/redirect.yaml").replace(":0.2.0", ":stable");

    Run upgrade = inject(old);

    assertThat(upgrade.err()).contains("may be too old");
    assertThat(inject(upgrade.output()).err()).doesNotContain("may be too old");
  }

  @ParameterizedTest
  @CsvSource({
    "redirect, plain, redirect, ''",
    "forwarded-for, plain, redirect, forwarded-for",
    "envoy, envoy.plain, redirect, ''",
    "port, plain, '', ''"
  })
  void whatTheSecondReleaseWroteIsCheckedUpgradedAndTakenOut(
      String name, String original, String routing, String clientAddress) {
    String old = resource("release-0.2.0/" + name + ".yaml");
    String newImage = old.replace("drain-proxy:0.2.0", SidecarImage.DEFAULT.name());

    String upgraded = inject(old, "--strict").output();

    assertThat(variable(proxy(upgraded), "DRAIN_ROUTING")).isEqualTo(routing);
    assertThat(app(upgraded)).as("the hook keeps its port").isEqualTo(app(old));
    if (!routing.isEmpty()) {
      assertThat(variable(redirector(upgraded), "DRAIN_CLIENT_ADDRESS")).isEqualTo(clientAddress);
      assertThat(namesIn(redirector(upgraded))).doesNotContain("DRAIN_ADMIN_PORT");
      assertThat(check(newImage, "--strict").output()).contains("notice", "[old-sidecar]");
    }
    assertThat(check(upgraded, "--strict").output()).doesNotContain("notice");
    assertThat(inject(upgraded).output()).isEqualTo(upgraded);
    for (String manifest : List.of(old, newImage, upgraded)) {
      assertThat(check(manifest).output()).contains("0 faults in 1 workload");
      assertThat(uninject(manifest).output())
          .isEqualTo(resource("release-0.2.0/" + original + ".yaml"));
    }
  }

  private static List<String> namesIn(Node container) {
    return container.get("env").items().stream().map(each -> each.get("name").text()).toList();
  }
}
