package io.drainproxy.it.cluster;

import static io.drainproxy.it.cluster.Manifest.APP;
import static io.drainproxy.it.cluster.Manifest.SIDECAR;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** What a real kubelet, and a real neighbour, can do to one pod. */
@OnCluster
class PodLifeIT {
  @AutoClose private final Namespace namespace = new Namespace();
  private final Manifest manifest = Manifest.example("native-sidecar").replicas(1);

  @Test
  void aLivenessRestartOfTheAppDrainsAndThenReArmsTheProxy() {
    Pod pod =
        start(
            manifest.edit(
                APP,
                """
                startupProbe: {tcpSocket: {port: 8080}, periodSeconds: 1, failureThreshold: 120}
                livenessProbe: {httpGet: {path: /health, port: 8080}, periodSeconds: 1, timeoutSeconds: 10, failureThreshold: 1}
                """));

    // A restart waits five seconds for a request that does not move.
    String answers = namespace.curl(url(pod, 8000, "/break"), url(pod, 8000, "/slow?seconds=4"));
    pod =
        namespace.await(
            pod,
            "is ready with a new app",
            now -> now.container(APP).number("restartCount") == 1 && now.isReady());

    assertThat(answers).isEqualTo("done\ndone\n");
    assertThat(pod.container(SIDECAR).number("restartCount")).isZero();
    assertThat(namespace.curl(url(pod, 9902, "/metrics")))
        .containsPattern("drain_drains_total\\{outcome=\"clean\"} 1\\b");
    deleteWithoutLosingARequest(pod);
  }

  @Test
  void anotherPodCannotStartADrainButTheKubeletCan() {
    // Without the sidecar's own hook, only a kubelet that is recognised can start the drain.
    Pod pod = start(manifest.edit(SIDECAR, "lifecycle: {}"));

    assertThat(statusOf(url(pod, 27901, "/drain"))).isEqualTo("403");
    assertThat(statusOf(url(pod, 27901, "/status"))).isEqualTo("403");
    assertThat(statusOf(url(pod, 9902, "/ready"))).isEqualTo("200");

    assertThat(namespace.delete(pod).report().text("trigger")).isEqualTo("hook");
  }

  @Test
  void nginxAndTheWorkerBehindItAreBothHeldUntilTheResponseIsOut() {
    String nginx = "echo \"$0\" >/tmp/nginx.conf && exec nginx -c /tmp/nginx.conf";
    manifest
        .copyApp("nginx")
        .set("nginx", "command", List.of("sh", "-c", nginx, Images.resource("nginx.conf")))
        .env(SIDECAR, "DRAIN_PORTS", "8000:8081");

    deleteWithoutLosingARequest(start(manifest));
  }

  private Pod start(Manifest edited) {
    namespace.apply(edited);
    return namespace.awaitReady(1).getFirst();
  }

  private Pod deleteWithoutLosingARequest(Pod pod) {
    return namespace.deleteWithoutLosing(pod, url(pod, 8000, "/slow-body?seconds=15"));
  }

  private String statusOf(String url) {
    return namespace.curl("--output", "/dev/null", "--write-out", "%{http_code}", url);
  }

  private static String url(Pod pod, int port, String target) {
    return "http://" + pod.ip() + ":" + port + target;
  }
}
