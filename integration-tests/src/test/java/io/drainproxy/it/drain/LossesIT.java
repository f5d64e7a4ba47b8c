package io.drainproxy.it.drain;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;

import io.drainproxy.it.support.Child;
import io.drainproxy.it.support.Json;
import io.drainproxy.it.support.Load;
import io.drainproxy.it.support.Message;
import io.drainproxy.it.support.Needs;
import io.drainproxy.it.support.Ports;
import io.drainproxy.it.support.Project;
import io.drainproxy.it.support.Sidecar;
import io.drainproxy.it.support.Wait;
import io.drainproxy.it.support.Wire;
import io.drainproxy.it.support.WithApp;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Each way to lose a request in a drain is in the report, with its count. */
class LossesIT extends WithApp {
  private static final String LARGE = Message.response(200, "x".repeat(100_000));

  @ParameterizedTest(name = "while {0}")
  @ValueSource(strings = {"settling", "draining"})
  void anAppThatIsKilledFailsAllThatItHeld(String phase) {
    int port = Ports.free();
    try (Child node =
        Child.start(Needs.program("node"), Project.resource("apps/streams.js"), port)) {
      node.awaitOutput("listening");
      String settling = phase.equals("settling") ? "40s" : "0s";
      sidecar =
          Sidecar.inFrontOf(port).set("grace-period", "120s").set("settle.min", settling).start();
      List<Wire> clients = connect(100);
      clients.forEach(client -> client.send(Message.request("POST", "/poll?card=1", "pay")));
      sidecar.awaitInFlight("request", 100);
      CompletableFuture<Message> hook = sidecar.hook();
      sidecar.awaitPhase(phase);

      node.signal("KILL");

      assertThat(Sidecar.answerOf(hook)).isEqualTo(LOSSY);
      assertThat(clients).extracting(client -> client.readRest().text()).containsOnly("");
      clients.forEach(Wire::close);
      Json report = sidecar.report();
      assertThat(report.map("results")).containsOnly(entry("app_failed", 100));
      assertThat(report.objects("lost").getFirst().fields())
          .contains(entry("method", "POST"), entry("path", "/poll"));
    }
  }

  @Test
  void aResponseThatIsNeverReadIsUndeliveredWhetherItWasWrittenBeforeTheDrainOrInIt() {
    Needs.linux();
    app.route("/large", _ -> LARGE);
    start(setup -> setup.set("grace-period", "8s").set("settle.min", "4s"));
    try (Wire before = Wire.withSmallWindow(sidecar.port());
        Wire during = Wire.withSmallWindow(sidecar.port())) {
      before.send(Message.get("/large")).hasMore();
      CompletableFuture<Message> hook = sidecar.hook();
      sidecar.awaitLoggedPhase("settling");
      during.send(Message.get("/large")).hasMore();

      assertThat(sidecar.status().objects("holding"))
          .extracting(held -> held.text("path"))
          .containsExactly("/large", "/large");
      assertThat(Sidecar.answerOf(hook)).isEqualTo(UNVERIFIED);
      Json report = stopApp();
      assertThat(report.text("outcome")).isEqualTo("deadline");
      assertThat(report.map("results")).containsOnly(entry("undelivered", 2));
    }
  }

  @Test
  void requestsThatCrossTheCloseOfAnIdleConnectionAreMissedAndNeverRun() {
    start(setup -> setup.set("grace-period", "120s"));
    CompletableFuture<Message> held = holdRequest();
    List<Wire> clients = connect(50);
    clients.subList(0, 25).forEach(client -> client.exchange(Message.get("/")));
    clients.forEach(client -> Wait.inBackground(() -> crossTheClose(client)));

    CompletableFuture<Message> hook = sidecar.hook();
    sidecar.awaitMetric(50, "drain_exchanges_total", "result=missed");
    app.release();

    assertThat(Wait.result(held).status()).isEqualTo(200);
    assertThat(Sidecar.answerOf(hook)).isEqualTo(LOSSY);
    assertThat(stopApp().map("results")).containsEntry("missed", 50);
    assertThat(app.received("/late")).isEmpty();
  }

  @Test
  void withoutEpollOnlyAClientsCloseProvesDelivery() {
    // More than the deaf client's window, and so little that the proxy's kernel takes it all.
    app.route("/large", _ -> Message.response(200, "x".repeat(12_000)));
    start(
        setup ->
            setup
                .javaOption("-Dio.netty.transport.noNative=true")
                .set("grace-period", "12s")
                .set("settle.min", "4s"));
    try (Wire deaf = Wire.withSmallWindow(sidecar.port());
        Wire reader = sidecar.connect()) {
      CompletableFuture<Message> hook = sidecar.hook();
      sidecar.awaitLoggedPhase("settling");
      deaf.send(Message.get("/large")).hasMore();
      reader.exchange(Message.get("/large"));
      reader.close();

      assertThat(Sidecar.answerOf(hook)).isEqualTo(UNVERIFIED);
      assertThat(stopApp().map("results"))
          .containsOnly(entry("delivered", 1), entry("unverified", 1));
    }
  }

  @Test
  void aProxyThatIsFrozenWhileSettlingDoesNotTakeThatForQuiet() {
    start(setup -> setup.set("settle.quiet", "2s").set("grace-period", "120s"));
    Load.Client call = Load.newConnections(sidecar::connect, "/");
    load.add(1, () -> 50, () -> call).awaitMore(5);
    CompletableFuture<Message> hook = sidecar.hook();
    sidecar.awaitLoggedPhase("settling");

    for (int freeze = 0; freeze < 2; freeze++) {
      sidecar.process().signal("STOP");
      Wait.pause(2500);
      sidecar.process().signal("CONT");
      load.awaitMore(20);
    }

    load.assertNoneLost();
    assertThat(Sidecar.answerOf(hook)).isEqualTo(CLEAN);
  }

  private List<Wire> connect(int count) {
    return Stream.generate(sidecar::connect).limit(count).toList();
  }

  /** To the proxy, a request sent on seeing its FIN is one that was on its way by then. */
  private static Wire.Rest crossTheClose(Wire client) {
    try (client) {
      client.hasMore();
      return client.send(Message.request("POST", "/late", "pay")).readRest();
    }
  }
}
