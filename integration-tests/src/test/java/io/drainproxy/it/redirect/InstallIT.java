package io.drainproxy.it.redirect;

import static io.drainproxy.it.support.Pod.ADDRESS;
import static io.drainproxy.it.support.Pod.OTHER_POD;
import static org.assertj.core.api.Assertions.assertThat;

import io.drainproxy.it.support.AsRoot;
import io.drainproxy.it.support.Child;
import io.drainproxy.it.support.Namespace;
import io.drainproxy.it.support.Needs;
import io.drainproxy.it.support.Sidecar;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** {@code drain-proxy redirect}, and a sidecar that meets rules which are not its own. */
@AsRoot
class InstallIT {
  private static final String SERVED = "8080 " + OTHER_POD + " 200";

  @AutoClose private final RedirectedPod pod = new RedirectedPod();

  @Test
  void runningItAgainChangesNothingAndBreaksNoConnection() {
    Child app = pod.startApp("::,8080");
    pod.nft(pod.inside(), "table inet someone_elses {}");
    pod.protect();
    String rules = rules();
    Child held = pod.call(OTHER_POD, 8080, "/held");
    app.awaitOutput("holding");

    assertThat(pod.redirect().awaitSuccess()).hasLineCount(1).contains("8080");

    assertThat(rules()).isEqualTo(rules).contains("drain_proxy", "someone_elses");
    assertThat(pod.get(OTHER_POD, 8080, "/release")).isEqualTo(SERVED);
    assertThat(RedirectedPod.answerOf(held)).isEqualTo(SERVED);
    assertThat(pod.metric("drain_requests_total")).isEqualTo(2);
  }

  @Test
  void itNeedsNetAdminAloneAndSaysSoWhenTheKernelRefuses() {
    Child refused = pod.redirectBelow(pod.inside().enter(), RedirectedPod.withCapabilities("-all"));

    assertFailed(refused, "Operation not permitted", "NET_ADMIN", "--routing port");
    assertThat(rules()).isEmpty();

    pod.redirect().awaitSuccess();
    assertThat(rules()).contains("drain_proxy");
  }

  @Test
  void aKernelThatForbidsTheRulesInAUserNamespaceIsNamedAsTheCause() {
    try (Namespace ofItsOwnUsers = Namespace.create()) {
      String rewrites = "table inet test { chain test { tcp dport set 1; }; }";
      boolean allowed = Child.succeeds(ofItsOwnUsers.enter(), Needs.program("nft"), rewrites);

      Child redirect = pod.redirectBelow(ofItsOwnUsers.enter());

      if (allowed) {
        redirect.awaitSuccess();
      } else {
        assertFailed(redirect, "user namespace", "hostUsers", "--routing port");
      }
    }
  }

  @Test
  void aKernelThatLacksAModuleIsNamedAsTheCause(@TempDir Path folder) throws IOException {
    // What nft prints there; the test cannot take a module out of this kernel.
    String error = "/dev/stdin:9:20-37: Error: Could not process rule: No such file or directory";
    Path nft = folder.resolve("nft");
    Files.writeString(nft, "#!/bin/sh\nprintf '%s\\n  socket\\n' >&2\nexit 1\n".formatted(error));
    assertThat(nft.toFile().setExecutable(true)).isTrue();
    pod.settings.env("PATH", folder + ":" + System.getenv("PATH"));

    assertFailed(pod.redirect(), "No such file or directory", "socket modules", "--routing port");
  }

  @Test
  void aWarningOfTheJvmStaysOutOfTheOutput(@TempDir Path folder) throws IOException {
    pod.settings.javaOption("-XX:AOTCache=" + Files.writeString(folder.resolve("bad.aot"), "x"));

    Child redirect = pod.redirect();

    assertThat(redirect.awaitSuccess()).hasLineCount(1).startsWith("redirected");
    assertThat(redirect.stderr()).contains("AOT cache");
  }

  @ParameterizedTest
  @CsvSource({"redirect.user, 65532, 0", "ports, 8001:8080, 8000:8080", "metrics.port, 9903, 9902"})
  void aSidecarDoesNotStartBehindRulesForOtherSettings(String key, String rules, String own) {
    pod.settings.set(key, rules);
    pod.redirect().awaitSuccess();
    pod.settings.set(key, own);

    assertFailed(pod.launchSidecar(), "another user or other ports", "redirect.user");
  }

  @Test
  void norDoesOneThatCannotReadWhereClientsDialled() {
    pod.redirect().awaitSuccess();
    pod.settings.javaOption("-Dio.netty.transport.noNative=true");

    assertFailed(pod.launchSidecar(), "epoll", "--routing port");
  }

  @Test
  void aRunningSidecarDialsAMarkerOnlyUnderItsOwnRules() {
    pod.nft(
        pod.outside(),
        "table inet watch { chain dials { type filter hook input priority 0; tcp flags == syn counter; udp dport 225 counter; }; }");
    pod.startApp("::,8080");
    Sidecar sidecar = pod.startSidecar();

    pod.nft(
        pod.inside(),
        "table ip other { chain in { type nat hook prerouting priority -100; tcp dport 8080 redirect to 8000; }; }");
    assertThat(pod.get(OTHER_POD, 8080, "/")).isEqualTo("8080 " + ADDRESS + " 200");
    pod.nft(pod.inside(), "delete table ip other");

    pod.settings.set("redirect.user", 65532);
    pod.redirect().awaitSuccess();
    assertThat(pod.call(OTHER_POD, 8080, "/").awaitExit()).as("curl's exit code").isNotZero();
    sidecar.process().awaitOutput("another user or other ports");

    pod.settings.set("redirect.user", 0);
    pod.redirect().awaitSuccess();
    assertThat(pod.get(OTHER_POD, 8080, "/")).isEqualTo(SERVED);
    assertThat(pod.nft(pod.outside(), "list ruleset")).doesNotContainPattern("packets [1-9]");
  }

  private String rules() {
    return pod.nft(pod.inside(), "list ruleset").lines().sorted().reduce("", String::concat);
  }

  private static void assertFailed(Child command, String... words) {
    assertThat(command.awaitExit()).as("%s", command).isEqualTo(2);
    assertThat(command.stdout()).isEmpty();
    assertThat(command.stderr()).hasLineCount(1).contains(words);
  }
}
