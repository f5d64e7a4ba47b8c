package io.drainproxy.it.drain;

import static org.assertj.core.api.Assertions.assertThat;

import io.drainproxy.it.support.Message;
import io.drainproxy.it.support.Sidecar;
import io.drainproxy.it.support.Wire;
import io.drainproxy.it.support.WithApp;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The admin port, called as people really call it, and as they call it by mistake. */
class AdminIT extends WithApp {
  @Test
  void mistakenRequestsGetAnErrorAndStartNothing() {
    start();
    Map<String, Integer> statuses =
        Map.of(
            Message.request("DELETE", "/drain", ""),
            405,
            Message.request("OPTIONS", "/drain", ""),
            405,
            Message.get("/resume"),
            405,
            Message.get("/drained"),
            404,
            Message.get("/drain", "Big: " + "x".repeat(20_000)),
            400,
            Message.get("/drain", "Content-Length: many"),
            400,
            "\0\1\2 what\r\n\r\n",
            400);
    statuses.forEach(
        (request, status) ->
            assertThat(Wire.call(sidecar.adminPort(), request).status())
                .as(request)
                .isEqualTo(status));
    assertThat(sidecar.phase()).isEqualTo("serving");
  }

  @Test
  void everyUsualFormOfTheHookIsHeldAndAnswered() {
    start();
    holdRequest();
    List<Wire> hooks =
        Stream.of(
                "GET /drain HTTP/1.0\r\n\r\n",
                "GET /drain HTTP/1.0\n\n",
                Message.get("/drain?container=app"),
                Message.request("POST", "/drain", "{}"),
                Sidecar.HOOK)
            .map(request -> Wire.to(sidecar.adminPort()).send(request))
            .toList();
    hooks.getLast().halfClose(); // As netcat does at the end of its input.
    sidecar.awaitPhase("draining");
    app.release();

    List<String> answers = hooks.stream().map(hook -> hook.readRest().text()).toList();
    hooks.forEach(Wire::close);
    assertThat(answers).allSatisfy(answer -> assertThat(answer).contains(CLEAN));
  }

  @Test
  void aTerminationLogThatCannotBeWrittenCostsOnlyAWarning(@TempDir Path directory) {
    start(setup -> setup.set("termination-log", directory));
    sidecar.terminate();

    assertThat(sidecar.process().awaitExit()).isZero();
    assertThat(sidecar.report().text("outcome")).isEqualTo("clean");
  }
}
