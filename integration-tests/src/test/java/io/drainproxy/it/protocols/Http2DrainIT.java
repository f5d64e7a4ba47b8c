package io.drainproxy.it.protocols;

import static io.drainproxy.it.protocols.Http2Frame.ACK;
import static io.drainproxy.it.protocols.Http2Frame.CONTINUATION;
import static io.drainproxy.it.protocols.Http2Frame.END_HEADERS;
import static io.drainproxy.it.protocols.Http2Frame.END_STREAM;
import static io.drainproxy.it.protocols.Http2Frame.HEADERS;
import static io.drainproxy.it.protocols.Http2Frame.PING;
import static io.drainproxy.it.protocols.Http2Frame.PREFACE;
import static io.drainproxy.it.protocols.Http2Frame.SETTINGS;
import static io.drainproxy.it.protocols.Http2Frame.STATUS_200;
import static io.drainproxy.it.protocols.Http2Frame.frame;
import static io.drainproxy.it.protocols.Http2Frame.goAway;
import static io.drainproxy.it.protocols.Http2Frame.readGoAway;
import static io.drainproxy.it.protocols.Http2Frame.request;
import static io.drainproxy.it.protocols.Http2Frame.response;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;

import io.drainproxy.it.support.Link;
import io.drainproxy.it.support.Message;
import io.drainproxy.it.support.Route;
import io.drainproxy.it.support.Sidecar;
import io.drainproxy.it.support.Wait;
import io.drainproxy.it.support.Wire;
import io.drainproxy.it.support.Wire.Rest;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** The two-step GOAWAY, frame by frame. */
class Http2DrainIT {
  @AutoClose private Route route;

  @Test
  void aStreamThatRacesTheWarningIsServedAndNoneFollowsThePromise() {
    start("120s");
    Link link = route.open(PREFACE + request(1)).down(SETTINGS);
    CompletableFuture<Message> hook = route.sidecar().hook();
    route.sidecar().awaitPhase("draining");

    String ack = readWarning(link.up(request(3)).up(request(5)).client());
    link.up(request(7)).client().send(ack);
    link.up(request(9)).down(response(1) + response(3) + response(5) + response(7));
    assertThat(hook).isNotDone();
    link.down(response(9));

    assertThat(readGoAway(link.client())).isEqualTo(9);
    assertThat(link.client().send(request(11)).readRest()).isEqualTo(Rest.CLOSED);
    assertThat(link.app().readRest().text()).doesNotContain(request(11), ack);
    Sidecar.answerOf(hook);
    route.sidecar().awaitMetric(1, "drain_exchanges_total", "result=missed");
    route.closeApp();
    assertThat(route.sidecar().report().map("results"))
        .containsOnly(entry("delivered", 5), entry("missed", 1));
    assertThat(route.sidecar().report().text("outcome")).isEqualTo("lossy");
  }

  @Test
  void nothingIsInjectedBeforeTheAppsSettingsOrInsideAHeaderBlock() {
    start("120s");
    Link early = route.open(PREFACE + request(1));
    Link inBlock = route.open(PREFACE + request(1) + request(3));
    inBlock.down(SETTINGS + frame(HEADERS, END_STREAM, 1, ""));
    route.sidecar().hook();
    route.sidecar().awaitPhase("draining");

    early.up(request(3) + request(5));
    inBlock.up(request(5) + request(7));

    readWarning(early.down(SETTINGS).client());
    readWarning(inBlock.down(frame(CONTINUATION, END_HEADERS, 1, STATUS_200)).client());
  }

  @Test
  void theLastStreamIdNeverRisesAboveTheAppsOwn() {
    start("120s");
    Link link = route.open(PREFACE + request(1) + request(3)).down(SETTINGS + goAway(1));
    CompletableFuture<Message> hook = route.sidecar().hook();
    route.sidecar().awaitPhase("draining");
    link.app().send(response(1));

    while (link.client().hasMore()) {
      Http2Frame frame = Http2Frame.read(link.client());
      if (frame.type() == Http2Frame.GOAWAY) {
        assertThat(frame.payload()).startsWith(Http2Frame.int32(1));
      }
    }
    assertThat(Sidecar.answerOf(hook)).isEqualTo("drained: clean");
  }

  @Test
  void aClientThatNeverAcknowledgesDoesNotHoldTheDrain() {
    start("120s");
    Link link = route.open(PREFACE + request(1)).down(SETTINGS + response(1));

    assertThat(route.sidecar().drain()).isEqualTo("drained: clean");
    assertThat(Http2Frame.read(link.client()).type()).isEqualTo(PING);
    assertThat(readGoAway(link.client())).isEqualTo(1);
  }

  @Test
  void aLoneCallHearsNoGoAwayAndIsCutOnlyWhenTheAppGoes() {
    start("4s");
    Link link = route.open(PREFACE + request(1)).down(SETTINGS);

    assertThat(route.sidecar().drain()).isEqualTo("drained: unverified");
    route.closeApp();
    assertThat(link.client().readRest().text()).isEmpty();
    assertThat(route.sidecar().report().text("outcome")).isEqualTo("deadline");
    assertThat(route.sidecar().report().map("cut")).containsOnly(entry("http2_stream", 1));
  }

  @Test
  void requestsOnBothVersionsMayRunWellPastThirtySecondsAndIdleOnesToo() {
    route =
        Route.throughSidecar(setup -> setup.set("grace-period", "120s").set("settle.min", "35s"));
    Link http1 = route.open(Message.get("/"));
    Link http2 = route.open(PREFACE + request(1)).down(SETTINGS);
    Link idle = route.open(Message.get("/")).down(Message.OK);
    Wire silent = route.connect();
    CompletableFuture<Message> hook = route.sidecar().hook();
    Wait.pause(16_000);
    idle.up(Message.get("/"));
    silent.send(Message.get("/"));
    route.sidecar().awaitInFlight("request", 3);
    List.of(idle.app(), route.accept()).forEach(app -> app.send(Message.OK));
    Wait.pause(20_000);

    http1.app().send(Message.OK);
    assertThat(List.of(http1.client(), idle.client(), silent))
        .extracting(client -> client.read().status())
        .containsOnly(200);
    http2.down(response(1));
    assertThat(Sidecar.answerOf(hook))
        .as("%s", route.sidecar().status())
        .isEqualTo("drained: clean");
  }

  private void start(String gracePeriod) {
    route = Route.throughSidecar(setup -> setup.withoutSettling().set("grace-period", gracePeriod));
  }

  /** Reads the first GOAWAY and its PING, and returns the bytes that acknowledge the PING. */
  private static String readWarning(Wire client) {
    assertThat(readGoAway(client)).isEqualTo(Integer.MAX_VALUE);
    Http2Frame ping = Http2Frame.read(client);
    assertThat(ping.type()).isEqualTo(PING);
    return frame(PING, ACK, 0, ping.payload());
  }
}
