package io.drainproxy.it.interop;

import static org.assertj.core.api.Assertions.assertThat;

import io.drainproxy.it.support.Child;
import io.drainproxy.it.support.Needs;
import io.drainproxy.it.support.Ports;
import io.drainproxy.it.support.Project;
import io.drainproxy.it.support.Sidecar;
import io.drainproxy.it.support.Wire;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The address that the proxy appends to an HTTP/2 header block, as nghttpd reads it. */
@Tag("extras")
class ForwardedForIT {
  @Test
  void everyRequestEndsWithItHoweverItsBlockIsFramed() {
    int port = Ports.free();
    String files = Project.resource("apps/files");
    try (Child app =
            Child.start(
                Needs.program("nghttpd"),
                "--no-tls",
                "-v",
                "-a",
                Wire.LOOPBACK,
                "-d",
                files,
                port);
        Sidecar sidecar = Sidecar.inFrontOf(port).set("client-address", "forwarded-for").start()) {
      Ports.awaitListening(port);
      String url = "http://127.0.0.1:" + sidecar.port() + "/call";
      List<String> claim = List.of("-H", "x-forwarded-for: 10.0.0.1");
      List<String> nghttp = List.of(Needs.program("nghttp"), "--multiply=2");
      List<String> body = List.of("--data", files + "/call");

      Child.run(Needs.program("curl"), "--fail", "--http2-prior-knowledge", claim, url);
      Child.run(nghttp, claim, "--continuation", url);
      Child.run(nghttp, claim, "--padding=200", url);
      Child.run(nghttp, claim, body, "--trailer", "checksum: 1", url);

      assertThat(app.stdout()).doesNotContain("_ERROR(0x01)", "[INVALID");
      assertThat(String.join(" ", Backend.matches("x-forwarded-for: (\\S+)", app)))
          .isEqualTo(String.join(" ", Collections.nCopies(7, "10.0.0.1 127.0.0.1")));
    }
  }
}
