package io.drainproxy.it.interop;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;

import io.drainproxy.it.support.Certificate;
import io.drainproxy.it.support.Child;
import io.drainproxy.it.support.Needs;
import io.drainproxy.it.support.Sidecar;
import io.drainproxy.it.support.Unchecked;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.util.Base64;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Headless Chromium, which opens its WebSockets to Hypercorn inside HTTP/2 (RFC 8441). */
@Tag("extras")
class ChromiumIT {
  private static final List<String> HEADLESS_AND_OFFLINE =
      List.of(
          "--headless",
          "--disable-gpu",
          "--disable-quic",
          "--no-first-run",
          "--disable-background-networking",
          "--disable-component-update",
          "--disable-sync",
          "--no-proxy-server",
          "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1");

  private final Certificate key = Certificate.forName("localhost");

  @Test
  void aWebSocketInsideHttp2IsClosedWith1001(@TempDir Path profile) {
    try (Backend app = Backend.hypercorn(0, key);
        Sidecar sidecar = key.sidecar(app.port()).start();
        Child browser = open("https://127.0.0.1:" + sidecar.port() + "/page", profile)) {
      browser.awaitOutput("greeted over HTTP/2");

      assertThat(sidecar.drain()).isEqualTo("drained: clean");

      assertThat(browser.awaitOutput("closed with").output()).contains("closed with 1001");
      app.close();
      assertThat(sidecar.report().map("results")).contains(entry("ended", 1));
      DrainTime.assertPrompt("Chromium", sidecar.report());
    }
  }

  /** The page's console goes to the standard error. */
  private Child open(String url, Path profile) {
    byte[] publicKey = key.parsed().getPublicKey().getEncoded();
    byte[] digest = Unchecked.get(() -> MessageDigest.getInstance("SHA-256")).digest(publicKey);
    boolean root = System.getProperty("user.name").equals("root");
    return Child.start(
        Needs.program("chromium"),
        HEADLESS_AND_OFFLINE,
        root ? List.of("--no-sandbox") : List.of(),
        "--ignore-certificate-errors-spki-list=" + Base64.getEncoder().encodeToString(digest),
        "--user-data-dir=" + profile,
        "--enable-logging=stderr",
        url);
  }
}
