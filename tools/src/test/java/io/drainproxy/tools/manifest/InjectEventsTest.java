package io.drainproxy.tools.manifest;

import static io.drainproxy.tools.manifest.Samples.WEB;
import static io.drainproxy.tools.manifest.Samples.documents;
import static io.drainproxy.tools.manifest.Samples.edit;
import static io.drainproxy.tools.manifest.Samples.proxy;
import static io.drainproxy.tools.manifest.Samples.withPod;
import static io.drainproxy.tools.manifest.Samples.workload;
import static org.assertj.core.api.Assertions.assertThat;

import io.drainproxy.tools.yaml.Node;
import java.util.List;
import org.junit.jupiter.api.Test;

class InjectEventsTest {
  private static final String EVENTS = "--events";

  @Test
  void theAccountMayCreateEventsAndReadItsOwnWorkloadAndOnlyTheSidecarHasItsToken() {
    String yaml = withPod(WEB, "serviceAccountName: shop\nautomountServiceAccountToken: false");

    String injected = Run.injectSoundly(yaml, EVENTS).output();

    assertThat(object(injected, "Role").get("rules"))
        .isEqualTo(
            Node.parse(
                "",
                """
                - {apiGroups: [""], resources: [events], verbs: [create]}
                - {apiGroups: [apps], resources: [deployments], verbs: [get], resourceNames: [web]}
                """));
    assertThat(object(injected, "RoleBinding").get("subjects").named("shop").isPresent()).isTrue();
    assertThat(proxy(injected).get("env").named("DRAIN_REPORT_OWNER").get("value").text())
        .isEqualTo("Deployment/web");
    assertThat(proxy(injected).get("volumeMounts").items()).hasSize(1);
    assertThat(workload(injected).apps())
        .noneMatch(app -> app.node().get("volumeMounts").isPresent());
    assertThat(Run.check(injected).output()).doesNotContain("not checked");
  }

  @Test
  void eventsCanBeAddedLaterKeptAndTakenAway() {
    String plain = Run.inject(WEB).output();

    String with = Run.inject(plain, EVENTS).output();
    String without = Run.inject(with, "--no-events").output();

    assertThat(Run.inject(with).output()).isEqualTo(with).contains("kind: RoleBinding");
    assertThat(without).doesNotContain("drain-proxy-events");
    assertThat(Run.uninject(with).output()).isEqualTo(WEB);
    assertThat(Run.uninject(without).output()).isEqualTo(WEB);
  }

  @Test
  void theRoleComesAndGoesInAnyFormOfFile() {
    Run.injectSoundly(WEB.replace("\n", "\r\n"), EVENTS);
    for (String name : List.of("kubectl-list.json", "kubectl-list.yaml", "flow.yaml")) {
      String injected = Run.inject(Samples.resource(name), EVENTS).output();

      assertThat(injected).contains("kind: RoleBinding");
      assertThat(Run.inject(injected, EVENTS).output()).isEqualTo(injected);
      assertThat(documents(Run.uninject(injected).output()))
          .isEqualTo(documents(Samples.resource(name)));
    }
  }

  @Test
  void aRoleIsTakenOutFromAmongOtherDocuments() {
    String injected = Run.inject(WEB, EVENTS).output();
    int roles = injected.indexOf("---\napiVersion: rbac");
    String moved =
        injected.substring(roles).replace("---\n", "---\n# Source: rbac.yaml\n")
            + "---\n"
            + injected.substring(0, roles);

    assertThat(Run.uninject(moved).output()).isEqualTo("---\n" + WEB);
  }

  @Test
  void aPostNamesTheWorkloadAndNeedsNoRole() {
    String url = "--set=report.url=https://reports.example/drains";
    String pod =
        "apiVersion: v1\nkind: Pod\nmetadata: {name: a}\nspec:\n  containers: [{name: app, image: app, ports: [{containerPort: 80}]}]\n";

    assertThat(Run.injectSoundly(WEB, url).output())
        .contains("Deployment/web")
        .doesNotContain("Role");
    assertThat(Run.inject(pod, url).output()).contains("DRAIN_REPORT_URL").doesNotContain("OWNER");
  }

  @Test
  void checkFindsWhatWouldKeepTheEventFromItsPlace() {
    String injected = Run.inject(withPod(WEB, "serviceAccountName: shop"), EVENTS).output();
    String otherAccount = edit(injected, "serviceAccountName: shop", "serviceAccountName: store");
    String otherOwner = edit(injected, "Deployment/web", "Deployment/api");
    String noToken =
        edit(
            edit(injected, "serviceAccountName: shop", "automountServiceAccountToken: false"),
            "/var/run/secrets/kubernetes.io/serviceaccount",
            "/elsewhere");
    String noRole = injected.substring(0, injected.indexOf("---\napiVersion: rbac"));

    assertThat(Run.check(otherAccount).out()).contains("service account, store [events]");
    assertThat(Run.check(otherOwner).out()).contains("would go to Deployment/api [events]");
    assertThat(Run.check(noToken).out()).contains("has no token [events]");
    assertThat(Run.check(noRole).output()).contains("cannot see a Role");
    for (String faulty : List.of(otherAccount, otherOwner, noToken)) {
      assertThat(Run.check(Run.inject(faulty, EVENTS).output()).exit()).isZero();
    }
  }

  private static Node object(String yaml, String kind) {
    return documents(yaml).stream()
        .filter(each -> each.get("kind").text().equals(kind))
        .findFirst()
        .orElseThrow();
  }
}
