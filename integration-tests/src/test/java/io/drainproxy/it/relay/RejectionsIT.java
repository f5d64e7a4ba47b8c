package io.drainproxy.it.relay;

import static org.assertj.core.api.Assertions.assertThat;

import io.drainproxy.it.support.Link;
import io.drainproxy.it.support.Message;
import io.drainproxy.it.support.Route;
import io.drainproxy.it.support.Wait;
import io.drainproxy.it.support.Wire;
import io.drainproxy.it.support.Wire.Rest;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The few answers that the sidecar gives itself. */
@Execution(ExecutionMode.SAME_THREAD)
class RejectionsIT {
  @AutoClose private static Route route;

  @BeforeAll
  static void start() {
    route =
        Route.throughSidecar(
            setup -> setup.set("limits.head", "4KiB").set("limits.head-timeout", "2s"));
  }

  @AfterEach
  void nothingIsLeftBehind() {
    route.clear();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "Content-Length: 1\r\nContent-Length: 2",
        "Content-Length: 1, 2",
        "Content-Length: -1",
        "Content-Length: +1",
        "Content-Length: 0x1",
        "Content-Length:",
        "Content-Length: 99999999999999999999",
        "Content-Length: 1\r\nTransfer-Encoding: chunked",
        "Transfer-Encoding: chunked\r\nContent-Length: 1",
        "Transfer-Encoding: chunked, gzip",
        "Transfer-Encoding : chunked",
        "Folded: a\r\n b",
      })
  void anAmbiguousHeadGets400AndNeverReachesTheApp(String headers) {
    assertRejected(400, "bad_request", Message.request("PUT", "/", "", headers));
  }

  @Test
  void aHeadOverTheLimitGets431() {
    assertRejected(431, "head_too_large", Message.get("/", "Cookie: " + "c".repeat(5000)));
  }

  @Test
  void aHeadThatNeverEndsGets408() {
    assertRejected(408, "head_timeout", "GET / HTTP/1.1\r\nHost:");
  }

  @Test
  void dribblingDoesNotExtendTheTimeForAHead() {
    Wire client = route.connect().send("GET / HTTP/1.1\r\nSlow: ");
    Wait.inBackground(() -> client.dribble("x".repeat(1000), 100));
    assertThat(client.read().status()).isEqualTo(408);
  }

  @Test
  void theHeadTimeoutSparesIdleConnectionsAndSlowBodies() {
    Link idle = route.open(Message.get("/")).down(Message.OK);
    Link uploading = route.open(Message.upload("/", 2) + "a");
    Wait.pause(3500);
    idle.up(Message.get("/")).down(Message.OK);
    uploading.up("b").down(Message.OK);
  }

  @Test
  void aRejectionWaitsForTheResponsesBeforeIt() {
    Wire client = route.connect().send(Message.get("/good") + Message.get("/bad", "A : b"));
    Wire app = route.accept();
    assertThat(app.read().target()).isEqualTo("/good");
    app.send(Message.OK);
    assertThat(client.read().status()).isEqualTo(200);
    assertThat(client.read().status()).isEqualTo(400);
    assertThat(app.readRest().text()).isEmpty();
  }

  @Test
  void aRejectionIsNotLostToAnUploadThatGoesOn() {
    Wire client = route.connect().send(Message.get("/", "A : b")).send(new byte[8 << 20]);
    assertThat(client.read().status()).isEqualTo(400);
  }

  @Test
  void aBrokenChunkCannotCarryARequestToTheApp() {
    Link link = route.open(Message.request("PUT", "/", "", "Transfer-Encoding: chunked"));
    link.client().send("zz\r\n\r\n" + Message.get("/hidden"));
    assertThat(link.app().readRest().text()).doesNotContain("/hidden");
  }

  private static void assertRejected(int status, String reason, String request) {
    double before = route.sidecar().metric("drain_rejected_total", "reason=" + reason);
    Wire client = route.connect();
    Message answer = client.exchange(request);
    assertThat(answer.status()).isEqualTo(status);
    assertThat(answer.saysClose()).isTrue();
    assertThat(client.readRest()).isEqualTo(Rest.CLOSED);
    assertThat(route.appHeardNothing()).isTrue();
    route.sidecar().awaitMetric(before + 1, "drain_rejected_total", "reason=" + reason);
  }
}
