package io.drainproxy.it.drain;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;

import io.drainproxy.it.protocols.WebSocketFrame;
import io.drainproxy.it.support.Json;
import io.drainproxy.it.support.Link;
import io.drainproxy.it.support.Message;
import io.drainproxy.it.support.Ports;
import io.drainproxy.it.support.Route;
import io.drainproxy.it.support.Sidecar;
import io.drainproxy.it.support.SidecarSetup;
import io.drainproxy.it.support.Wait;
import io.drainproxy.it.support.Wire;
import io.drainproxy.it.support.Wire.Rest;
import java.util.concurrent.CompletableFuture;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What is in flight finishes, what is idle is closed, and the app is left with the rest. */
class DrainingIT {
  private static final String GET = Message.get("/");

  @AutoClose private Route route;
  private Sidecar sidecar;

  @ParameterizedTest(name = "nio: {0}")
  @ValueSource(booleans = {false, true})
  void eachConnectionEndsAtItsOwnSafePoint(boolean nio) {
    start(setup -> setup.javaOption("-Dio.netty.transport.noNative=" + nio));
    Link idle = route.open(GET).down(Message.OK);
    Wire silent = route.connect();
    Link pipelined = route.open(GET + GET);
    Link downloading = route.open(GET).down(Message.CHUNKED);
    Link uploading = route.open(Message.upload("/", 2) + "a");
    CompletableFuture<Message> hook = drain();

    assertThat(Ports.accepts(sidecar.port())).isFalse();
    assertThat(idle.client().readRest()).isEqualTo(Rest.CLOSED);
    assertThat(idle.app().readRest()).isEqualTo(Rest.CLOSED);
    assertThat(silent.readRest()).isEqualTo(Rest.CLOSED);

    pipelined.down(Message.OK);
    pipelined.app().send("HTTP/1.1 204 No Content\r\nConnection: keep-alive\r\n\r\n");
    assertThat(pipelined.client().read().header("Connection")).isEqualTo("close");
    assertThat(pipelined.client().send(GET).readRest()).isEqualTo(Rest.CLOSED);
    assertThat(pipelined.app().readRest().text()).as("forwarded after the close").isEmpty();

    downloading.down(Message.chunk("all") + Message.chunk(""));
    assertThat(downloading.client().readRest()).isEqualTo(Rest.CLOSED);

    assertThat(hook).isNotDone();
    uploading.up("b").app().send(Message.OK);
    assertThat(uploading.client().read().saysClose()).isTrue();
    uploading.client().close();
    assertThat(Sidecar.answerOf(hook)).isEqualTo("drained: lossy");
    assertThat(sidecar.status().map("results"))
        .as("the request after the close")
        .containsEntry("missed", 1);
  }

  @Test
  void onlyAFinalResponseIsToldToCloseAndOnlyOnce() {
    start(setup -> setup);
    Link expecting =
        route.open(Message.request("PUT", "/", "", "Expect: 100-continue", "Content-Length: 1"));
    Link http10 = route.open("GET / HTTP/1.0\r\nConnection: Keep-Alive\r\n\r\n");
    Link closing = route.open(GET);
    Link upgrading = route.open(WebSocketFrame.HANDSHAKE);
    drain();

    expecting.down("HTTP/1.1 100 Continue\r\n\r\n").up("a").app().send(Message.OK);
    assertThat(expecting.client().read().saysClose()).isTrue();
    http10.app().send("HTTP/1.0 204 No Content\r\nconnection: Keep-Alive\r\n\r\n");
    assertThat(http10.client().read().saysClose()).isTrue();
    closing.down("HTTP/1.1 204 No Content\r\nConnection: close\r\n\r\n");
    upgrading.down(WebSocketFrame.ACCEPTED);
  }

  @Test
  void anAppThatAnswersEarlyStillGetsTheRestOfItsUpload() {
    start(setup -> setup);
    Link link = route.open(Message.upload("/", 2) + "a");
    CompletableFuture<Message> hook = drain();
    link.app().send(Message.response(202, ""));
    assertThat(link.client().read().saysClose()).isTrue();

    link.up("b");
    assertThat(Sidecar.answerOf(hook)).isEqualTo("drained: clean");
  }

  @Test
  void aHeadThatIsStillArrivingIsWaitedFor() {
    start(setup -> setup);
    Wire client = route.connect().send("GET / HTTP/1.1\r\n");
    sidecar.awaitInFlight("request", 1);
    CompletableFuture<Message> hook = drain();
    Wait.pause(2000);

    client.send("Host: app\r\n\r\n");
    route.accept().send(Message.OK);
    assertThat(client.read().status()).isEqualTo(200);
    assertThat(Sidecar.answerOf(hook)).isEqualTo("drained: clean");
  }

  @Test
  void aSlowReaderGetsItsWholeResponseThoughItSendsMoreAndThePodEnds() {
    start(setup -> setup);
    String body = "x".repeat(12 << 20);
    Link link = route.open(GET);
    sidecar.terminate();
    sidecar.awaitPhase("draining");
    Wait.inBackground(() -> link.app().send(Message.response(200, body)));
    assertThat(link.client().readHead().saysClose()).isTrue();

    int piece = 256 << 10;
    for (int read = 0; read < body.length(); read += piece) {
      Wait.pause(100);
      link.client().send(GET).read(piece);
    }
    link.client().close();
    assertThat(sidecar.process().awaitExit()).isZero();
    assertThat(sidecar.report().map("results")).containsOnlyKeys("delivered", "missed");
  }

  @ParameterizedTest(name = "nio: {0}")
  @ValueSource(booleans = {false, true})
  void theDeadlineResetsNothingAndOnlyWhatTheAppThenDropsIsCut(boolean nio) {
    start(
        setup ->
            setup
                .set("grace-period", "30s")
                .set("stop.reserve", "27s")
                .javaOption("-Dio.netty.transport.noNative=" + nio));
    Link unanswered = route.open(GET);
    Link finishing = route.open(GET);
    Link closeDelimited = route.open(GET).down("HTTP/1.1 200 OK\r\n\r\nhalf");
    Link opaque = route.open("\0opaque");

    assertThat(sidecar.drain()).isEqualTo("drained: unverified");
    opaque.up("goes on").down("while the app stops");
    finishing.app().send(Message.OK);
    assertThat(finishing.client().read().status()).isEqualTo(200);
    closeDelimited.down("more").app().reset();
    assertThat(closeDelimited.client().readRest().reset()).isTrue();

    route.closeApp();
    assertThat(unanswered.client().readRest().text()).isEmpty();
    finishing.client().close();
    Json report = sidecar.report();
    assertThat(report.text("outcome")).isEqualTo("deadline");
    assertThat(report.map("cut")).containsOnly(entry("request", 2));
    assertThat(report.map("results"))
        .containsOnly(entry("delivered", 1), entry("cut", 2), entry("unverified", 1));
    assertThat(report.number("phase_seconds.settling") + report.number("phase_seconds.draining"))
        .isBetween(2.9, 20.0);
    assertThat(report.texts("advice")).anyMatch(line -> line.contains("grace-period"));
    sidecar.awaitMetric(1, "drain_drains_total", "outcome=deadline");
  }

  @ParameterizedTest(name = "nio: {0}")
  @ValueSource(booleans = {false, true})
  void whatStillHangsAtTheEndOfTheGracePeriodIsCutVisibly(boolean nio) {
    start(
        setup ->
            setup.set("grace-period", "4s").javaOption("-Dio.netty.transport.noNative=" + nio));
    Link unanswered = route.open(GET);
    Link closeDelimited = route.open(GET).down("HTTP/1.1 200 OK\r\n\r\nhalf");

    assertThat(sidecar.drain()).isEqualTo("drained: unverified");

    assertThat(unanswered.client().readRest().text()).isEmpty();
    assertThat(unanswered.app().readRest().text()).isEmpty();
    assertThat(closeDelimited.client().readRest().reset()).isTrue();
    assertThat(sidecar.report().text("outcome")).isEqualTo("deadline");
    assertThat(sidecar.report().number("seconds")).isGreaterThan(3.7);
    sidecar.awaitMetric(2, "drain_cut_total", "kind=request");
  }

  @Test
  void aClientWhoseUploadIsDeclinedIsToldToCloseEvenBeforeADrain() {
    start(setup -> setup);
    Link link =
        route.open(Message.request("PUT", "/", "", "Expect: 100-continue", "Content-Length: 900"));

    link.app().send(Message.response(401, ""));

    Message refusal = link.client().read();
    assertThat(refusal.status()).isEqualTo(401);
    assertThat(refusal.saysClose()).as("or its next request would pass for the body").isTrue();
    link.client().close();
    assertThat(sidecar.drain()).isEqualTo("drained: clean");
  }

  private void start(UnaryOperator<SidecarSetup> settings) {
    route =
        Route.throughSidecar(
            setup -> settings.apply(setup.withoutSettling().set("grace-period", "120s")));
    sidecar = route.sidecar();
  }

  private CompletableFuture<Message> drain() {
    CompletableFuture<Message> hook = sidecar.hook();
    sidecar.awaitPhase("draining");
    return hook;
  }
}
