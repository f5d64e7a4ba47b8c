package io.drainproxy.it.relay;

import io.drainproxy.it.support.Message;
import io.drainproxy.it.support.OnEveryRoute;
import io.drainproxy.it.support.Unchecked;
import io.drainproxy.it.support.Wait;
import io.drainproxy.it.support.Wire;
import java.time.Duration;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/**
 * Under Nagle's algorithm a second small write waits until the first is acknowledged. Linux does
 * that at once on a new connection, and so must the sidecar's sockets.
 */
class AcknowledgementsIT extends OnEveryRoute {
  /** Linux delays an acknowledgement by 40 ms or more. */
  private static final Duration PROMPT = Duration.ofMillis(30);

  @Test
  void anAppThatWritesHeadAndBodyApartIsNotHeldUp() {
    Wait.until(
        "five responses running pass without a delayed acknowledgement",
        () -> IntStream.range(0, 5).allMatch(_ -> answeredPromptly()));
  }

  private boolean answeredPromptly() {
    // The request is already there when the sidecar accepts the connection, as it usually is.
    route.ifProxied(sidecar -> sidecar.process().signal("STOP"));
    Wire client = route.connect().send(Message.get("/"));
    route.ifProxied(sidecar -> sidecar.process().signal("CONT"));
    Wire app = route.accept();
    app.readHead();
    Unchecked.run(() -> app.socket().setTcpNoDelay(false));
    long start = System.nanoTime();
    app.send("HTTP/1.1 200 OK\r\nContent-Length: 4\r\n\r\n").send("body");
    client.readThrough("body");
    return System.nanoTime() - start < PROMPT.toNanos();
  }
}
