package io.drainproxy.it.manifest;

import static io.drainproxy.it.manifest.Pipe.EXAMPLES;
import static org.assertj.core.api.Assertions.assertThat;

import io.drainproxy.it.support.Child;
import io.drainproxy.it.support.HttpApp;
import io.drainproxy.it.support.Json;
import io.drainproxy.it.support.Load;
import io.drainproxy.it.support.Message;
import io.drainproxy.it.support.Needs;
import io.drainproxy.it.support.Ports;
import io.drainproxy.it.support.Sidecar;
import io.drainproxy.it.support.Wait;
import io.drainproxy.it.support.Wire;
import java.io.IOException;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The monitoring examples, on a real Prometheus that scrapes a real drain. */
@Tag("extras")
class MonitoringIT {
  private static final Path MONITORING = EXAMPLES.resolve("monitoring");

  private final int port = Ports.free();

  @AutoClose
  private final HttpApp app = new HttpApp().route("/busy", _ -> Message.response(200, "1"));

  @TempDir private Path folder;

  @Test
  void theAlertRulesPassTheirTests() {
    Child.run(Needs.program("promtool"), "test", "rules", MONITORING.resolve("alerts.test.yaml"));
  }

  @Test
  void prometheusHoldsTheOutcomeOfADrainAfterTheProxyHasGone() throws IOException {
    String promtool = Needs.program("promtool");
    try (Sidecar sidecar = Sidecar.inFrontOf(app.port()).set("grace-period", "15s").start();
        Child _ = prometheus(sidecar)) {
      sidecar.get("/");
      Pipe.through(
          Wire.get(sidecar.metricsPort(), "/metrics").body(), promtool, "check", "metrics");
      awaitData("count_over_time(drain_phase[1m]) > 2");

      sidecar.drain();
      sidecar.terminate();
      sidecar.process().awaitSuccess();

      awaitData("up == 0");
      assertThat(query("max_over_time(drain_drains_total{outcome='clean'}[5m]) == 1")).hasSize(1);
    }
  }

  @Test
  void aDrainThatCutsARequestFillsEveryPanelAndFiresItsAlerts() throws IOException {
    try (Sidecar sidecar =
            Sidecar.inFrontOf(app.port())
                .set("grace-period", "8s")
                .set("stop.reserve", "4s")
                .set("settle.min", "2s")
                .set("work.checks", "jobs=/busy")
                .start();
        Child _ = prometheus(sidecar);
        Wire stuck = sidecar.connect().send(Message.get("/held"));
        Load load = new Load().add(1, () -> 20, () -> Load.newConnections(sidecar::connect, "/"))) {
      app.awaitRequest("/held");
      awaitData("increase(drain_requests_total[1m]) > 10");

      assertThat(sidecar.drain()).isEqualTo("drained: deadline");
      assertThat(load.succeeded()).isPositive();
      assertThat(stuck.readRest().text()).isEmpty();

      awaitData("ALERTS{alertname='DrainReachedDeadline', alertstate='firing', pod='web-0'}");
      awaitData("ALERTS{alertname='DrainLostRequests', alertstate='firing', result='cut'}");
      dashboardQueries().forEach(query -> awaitData("(" + query + ") >= 0"));
      selectorsOfAlerts().forEach(this::awaitData);
    }
  }

  @Test
  void anAppThatCrashesInADrainFiresTheAlertsOnALoss() throws IOException {
    try (Sidecar sidecar = Sidecar.inFrontOf(app.port()).set("grace-period", "120s").start();
        Child _ = prometheus(sidecar);
        Wire _ = sidecar.connect().send(Message.get("/held"))) {
      app.awaitRequest("/held");
      awaitData("drain_drains_total");
      sidecar.hook();
      sidecar.awaitPhase("draining");

      app.close();

      awaitData("ALERTS{alertname='DrainWasLossy', alertstate='firing', pod='web-0'}");
      awaitData("ALERTS{alertname='DrainLostRequests', alertstate='firing', result='app_failed'}");
      assertThat(query("ALERTS{alertname='DrainReachedDeadline'}")).isEmpty();
    }
  }

  private static List<String> dashboardQueries() {
    List<String> queries =
        Json.parse(Pipe.example("monitoring/dashboard.json")).objects("panels").stream()
            .flatMap(panel -> panel.objects("targets").stream())
            .map(target -> target.text("expr").replace("$__rate_interval", "5m"))
            .map(query -> query.replace("$namespace", "shop").replace("$pod", ".*"))
            .toList();
    assertThat(queries).isNotEmpty();
    return queries;
  }

  /** The rules' own tests use made-up series; these must also exist in a real proxy. */
  private static List<String> selectorsOfAlerts() {
    return Pattern.compile("drain_\\w+(\\{.*?})?")
        .matcher(Pipe.example("monitoring/alerts.yaml"))
        .results()
        .map(MatchResult::group)
        .toList();
  }

  private Child prometheus(Sidecar sidecar) throws IOException {
    String settings =
        """
        global: {scrape_interval: 1s, evaluation_interval: 1s}
        rule_files: ['%s']
        scrape_configs:
          - job_name: drain-proxy
            static_configs: [{targets: ['127.0.0.1:%d'], labels: {namespace: shop, pod: web-0}}]
        """
            .formatted(MONITORING.resolve("alerts.yaml"), sidecar.metricsPort());
    return Child.start(
            Needs.program("prometheus"),
            "--config.file=" + Files.writeString(folder.resolve("prometheus.yaml"), settings),
            "--storage.tsdb.path=" + folder.resolve("data"),
            "--web.listen-address=127.0.0.1:" + port)
        .awaitOutput("ready to receive web requests");
  }

  private void awaitData(String query) {
    Wait.untilAsserted(() -> assertThat(query(query)).as(query).isNotEmpty());
  }

  private List<Json> query(String query) {
    String target = "/api/v1/query?query=" + URLEncoder.encode(query, StandardCharsets.UTF_8);
    return Json.parse(Wire.get(port, target).body()).objects("data.result");
  }
}
