package io.drainproxy.tools.remote;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import io.drainproxy.tools.Cli;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RemoteCommandsTest {
  private static final String DRAINING =
      """
      {"phase":"draining","trigger":"hook","elapsed_seconds":6.21,"time_left_seconds":18.8,
       "connections":3,"in_flight":{"request":1,"websocket":1,"opaque":0},
       "holding":[{"kind":"request","port":8000,"method":"GET","path":"/slow\\u001b[2J",
                   "age_seconds":3.1,"client":"10.0.0.5"},
                  {"kind":"websocket","port":8000,"age_seconds":1,"client":"10.0.0.6"}],
       "results":{"delivered":40,"app_failed":1},
       "lost":[{"result":"app_failed","kind":"request","port":8000,"method":"POST",
                "path":"/pay\\u202e","age_seconds":1.1}],
       "pending_work":{"spring":2,"mail":null},
       "last_drain":{"outcome":"deadline","seconds":25,"late_requests":12,"cut":{"opaque":1},
                     "results":{"delivered":11,"cut":1},
                     "lost":[{"result":"cut","kind":"opaque","port":8000,"age_seconds":26}],
                     "advice":["raise grace-period"]}}\
      """;

  private final StringWriter out = new StringWriter();
  private final StringWriter err = new StringWriter();
  private final List<String> calls = new CopyOnWriteArrayList<>();
  private HttpServer admin;
  private String port;

  @BeforeEach
  void listen() throws IOException {
    admin = HttpServer.create(new InetSocketAddress("127.0.0.1", 0), 0);
    admin.start();
    port = Integer.toString(admin.getAddress().getPort());
  }

  @AfterEach
  void close() {
    admin.stop(0);
  }

  @ParameterizedTest
  @CsvSource({
    "200,drained: clean,0",
    "200,drained: unverified,0",
    "200,drained: lossy,1",
    "200,drained: deadline,1",
    "409,resumed,1"
  })
  void drainPrintsTheOutcomeAndFailsOnlyOnALossOrAResume(int status, String outcome, int exitCode) {
    answer(status, outcome + "\n");

    assertThat(run("drain", "--port", port)).isEqualTo(exitCode);
    assertThat(out.toString().lines()).containsExactly(outcome);
    assertThat(calls).singleElement().asString().startsWith("POST /drain drain-proxy/");
  }

  @Test
  void thePortIsReadFromTheSettingsFile(@TempDir Path dir) throws IOException {
    answer(200, "drained: clean");
    Path file = Files.writeString(dir.resolve("drain.conf"), "drain.admin.port = " + port);

    assertThat(run("drain", "--config", file.toString())).isZero();
  }

  @Test
  void statusShowsWhatHoldsTheDrainAndKeepsClientTextInert() {
    answer(200, DRAINING);

    assertThat(run("status", "--port", port)).isZero();
    assertThat(out.toString())
        .isEqualToNormalizingNewlines(
            """
            Phase         draining (started by hook 6.2s ago, 18.8s left)
            Connections   3
            In flight     request 1, websocket 1
            Pending work  spring 2, mail unknown
            Results       delivered 40, app_failed 1
            Last drain    deadline after 25.0s: delivered 11, cut 1
            Advice        raise grace-period

                  AGE  KIND          PORT   LOST AS          REQUEST
                 1.1s  request       8000   app_failed       POST /pay?

                  AGE  KIND          PORT   CLIENT           REQUEST
                 3.1s  request       8000   10.0.0.5         GET /slow?[2J
                 1.0s  websocket     8000   10.0.0.6
            """);
  }

  @Test
  void statusShowsTheLossesOfTheLastDrainOnceThatIsOver() {
    answer(200, DRAINING.replace("draining", "stopped"));

    assertThat(run("status", "--port", port)).isZero();
    assertThat(out.toString()).contains("26.0s  opaque        8000   cut").doesNotContain("/pay");
  }

  @Test
  void aDrainThatHasStoppedHasNoTimeLeft() {
    answer(200, DRAINING.replace("draining", "stopped"));

    assertThat(run("status", "--port", port)).isZero();
    assertThat(out.toString()).startsWith("Phase         stopped (started by hook 6.2s ago)");
  }

  @Test
  void statusAsJsonIsTheSidecarsOwnText() {
    answer(200, DRAINING);

    assertThat(run("status", "--json", "--port", port)).isZero();
    assertThat(out.toString().strip()).isEqualTo(DRAINING);
  }

  @ParameterizedTest
  @CsvSource({"drain,200,<html>", "drain,404,''", "status,200,<html>", "status,200,[1]"})
  void anotherServerOnThePortIsNamedAsSuch(String command, int status, String body) {
    answer(status, body);

    assertThat(run(command, "--port", port)).isEqualTo(2);
    assertThat(err.toString()).hasLineCount(1).contains(port + " is not a sidecar's admin port");
  }

  @Test
  void anAbsentSidecarIsOneLine() {
    admin.stop(0);

    assertThat(run("drain", "--port", port)).isEqualTo(2);
    assertThat(err.toString()).hasLineCount(1).contains("no sidecar listens on 127.0.0.1:" + port);
  }

  @Test
  void anImpossiblePortIsOneLine() {
    assertThat(run("status", "--port", "70000")).isEqualTo(2);
    assertThat(err.toString()).hasLineCount(1).contains("--port 70000");
  }

  private void answer(int status, String body) {
    admin.createContext(
        "/",
        exchange -> {
          String agent = exchange.getRequestHeaders().getFirst("User-Agent");
          calls.add(exchange.getRequestMethod() + " " + exchange.getRequestURI() + " " + agent);
          exchange.sendResponseHeaders(status, 0);
          exchange.getResponseBody().write(body.getBytes(UTF_8));
          exchange.close();
        });
  }

  private int run(String... args) {
    return new Cli().run(new PrintWriter(out, true), new PrintWriter(err, true), args);
  }
}
