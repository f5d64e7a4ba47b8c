package io.drainproxy.it.cluster;

import static io.drainproxy.it.cluster.Manifest.APP;
import static io.drainproxy.it.cluster.Manifest.SIDECAR;

import io.drainproxy.it.support.Child;
import io.drainproxy.it.support.Project;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.Locale;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;

/**
 * Rolls the Spring Boot app under the same load in four set-ups, and prints what each lost. It
 * measures and judges nothing, so it runs only by name: {@code -Dit.test=SpringComparison}.
 */
@OnCluster
class SpringComparison {
  private static final int ROLLOUTS = Integer.getInteger("it.rollouts", 2);
  private static final Path JAR =
      Project.ROOT.resolve("integration-tests/spring-app/target/spring-app.jar");

  @Test
  void compare() throws Exception {
    String table =
        "| Set-up | Requests lost | Jobs lost | Deletion to pod gone, s: mean (least-greatest) |\n|---|---|---|---|\n"
            + row("Nothing", Manifest::withoutSidecar)
            + row("`preStop` sleep 10", app -> app.withoutSidecar().preStopSleep(10))
            + row(
                "Sleep 10 and `server.shutdown=graceful`",
                app ->
                    app.withoutSidecar().preStopSleep(10).env(APP, "SERVER_SHUTDOWN", "graceful"))
            + row(
                "drain-proxy, `work.preset=spring`",
                app -> app.env(SIDECAR, "DRAIN_WORK_PRESET", "spring"));

    System.out.println(ROLLOUTS + " rollouts of 2 replicas in each set-up:\n\n" + table);
    Files.writeString(Project.ROOT.resolve("integration-tests/target/comparison.md"), table);
  }

  private static String row(String title, UnaryOperator<Manifest> setUp) {
    try (Namespace namespace = new Namespace()) {
      namespace.apply(setUp.apply(springApp(serveJar(namespace))));
      namespace.awaitReady(2);
      List<String> ledger = new ArrayList<>();
      DoubleSummaryStatistics seconds = new DoubleSummaryStatistics();
      try (ClusterLoad load = new ClusterLoad(namespace, ClusterLoad.Kind.JOBS)) {
        for (int i = 0; i < ROLLOUTS; i++) {
          List<Child> logs =
              namespace.awaitReady(2).stream().map(pod -> follow(namespace, pod)).toList();
          namespace.rollOut().forEach(pod -> seconds.accept(pod.timeToGo().toMillis() / 1000.0));
          logs.forEach(log -> ledger.addAll(log.awaitSuccess().lines().toList()));
        }
        ClusterLoad.Count requests = load.stop();
        requests.lost().forEach(reason -> System.out.println(title + " lost: " + reason));
        long jobs = count(ledger, "ledger: job accepted");
        return String.format(
            Locale.ROOT,
            "| %s | %d of %,d | %d of %d | %.1f (%.1f-%.1f) |\n",
            title,
            requests.lost().size(),
            requests.sent(),
            jobs - count(ledger, "ledger: job finished"),
            jobs,
            seconds.getAverage(),
            seconds.getMin(),
            seconds.getMax());
      }
    }
  }

  /** Hands the jar out from the clients' pod, which spares building an image and loading it. */
  private static String serveJar(Namespace namespace) {
    String address = namespace.client().ip();
    namespace.kubectl("cp", JAR, namespace.client().name() + ":/tmp/app.jar");
    namespace
        .inClient("sh", "-c", "python3 -m http.server --directory /tmp 8000 >/dev/null 2>&1 &")
        .awaitSuccess();
    return "http://" + address + ":8000/app.jar";
  }

  private static Manifest springApp(String jarUrl) {
    String download =
        "void main() throws Exception { Files.copy(URI.create(\"%s\").toURL().openStream(), Path.of(\"/tmp/app.jar\")); }"
            .formatted(jarUrl);
    String start =
        "echo \"$0\" >/tmp/Get.java && java /tmp/Get.java && exec java -XX:TieredStopAtLevel=1 -XX:+UseSerialGC -jar /tmp/app.jar";
    return Manifest.example("native-sidecar")
        .app(List.of("sh", "-c", start, download))
        .set(APP, "image", Images.JAVA);
  }

  private static Child follow(Namespace namespace, Pod pod) {
    return namespace
        .start("logs", "--follow", pod.name(), "--container", APP)
        .awaitOutput("Started");
  }

  private static long count(List<String> lines, String start) {
    return lines.stream().filter(line -> line.startsWith(start)).count();
  }
}
