package io.drainproxy.it.interop;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;

import io.drainproxy.it.support.Balancer;
import io.drainproxy.it.support.Certificate;
import io.drainproxy.it.support.Child;
import io.drainproxy.it.support.Needs;
import io.drainproxy.it.support.Ports;
import io.drainproxy.it.support.Project;
import io.drainproxy.it.support.Sidecar;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** An EventSource gives up for good on any status but 200, so it must never be sent a 503. */
@Tag("extras")
class EventSourceIT {
  private final Certificate key = Certificate.forName("localhost");

  @ParameterizedTest
  @ValueSource(strings = {"1.1", "2"})
  void itReconnectsFromAListedStreamThatHadSentNoHead(String version) {
    String node = Needs.node("eventsource");
    String script = Project.resource("clients/event_source.js");
    int oldPort = Ports.free();
    int nextPort = Ports.free();
    try (Child old = app(oldPort);
        Child _ = app(nextPort, "news");
        Sidecar sidecar = key.sidecar(oldPort).set("streams.endless", "/feed").start();
        Balancer balancer = new Balancer(sidecar.port());
        Child client =
            Child.start(
                node,
                script,
                "https://127.0.0.1:" + balancer.port() + "/feed",
                version,
                key.cert())) {
      old.awaitOutput("asked over HTTP/" + version);
      balancer.moveTo(nextPort);

      assertThat(sidecar.drain()).isEqualTo("drained: clean");
      old.close();

      client.awaitSuccess();
      assertThat(client.output()).isEqualTo("news\n");
      assertThat(sidecar.report().map("results")).containsOnly(entry("ended", 1));
    }
  }

  private Child app(int port, String... event) {
    String script = Project.resource("apps/events.js");
    return Child.start(Needs.program("node"), script, port, key.cert(), key.key(), List.of(event))
        .awaitOutput("listening");
  }
}
