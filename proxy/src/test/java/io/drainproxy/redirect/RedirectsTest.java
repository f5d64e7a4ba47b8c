package io.drainproxy.redirect;

import static org.assertj.core.api.Assertions.assertThat;

import io.drainproxy.config.Settings;
import io.drainproxy.transport.Link;
import io.drainproxy.transport.Transport;
import java.io.IOException;
import java.lang.reflect.Proxy;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A sidecar that started with no rules must notice the very first connection that they bring. */
class RedirectsTest {
  private static final InetSocketAddress REACHED =
      new InetSocketAddress(InetAddress.getLoopbackAddress(), 8000);

  @TempDir private Path folder;
  private int questions;

  /** Answers as the kernel does for a connection that it does not track. */
  private final Link untracked =
      (Link)
          Proxy.newProxyInstance(
              Link.class.getClassLoader(),
              new Class<?>[] {Link.class},
              (_, _, _) -> {
                questions++;
                return null;
              });

  private Redirects redirects(Path count) {
    return new Redirects(
        Settings.load(Map.of(), null), Transport.best(), new TrackedConnections(count));
  }

  private void connect(Redirects redirects, int times) throws IOException {
    for (int count = 0; count < times; count++) {
      assertThat(redirects.recognise(untracked, REACHED, REACHED)).isNull();
    }
  }

  @Test
  void eachConnectionIsAskedAboutExactlyWhileTheKernelTracksAny() throws IOException {
    Path count = Files.writeString(folder.resolve("count"), "0\n");
    Redirects redirects = redirects(count);
    connect(redirects, 3);
    assertThat(questions).isZero();

    Files.writeString(count, "10\n");
    connect(redirects, 3);
    assertThat(questions).isEqualTo(3);
  }

  @Test
  void orAlwaysIfTheKernelDoesNotSay() throws IOException {
    connect(redirects(folder.resolve("absent")), 3);
    assertThat(questions).isEqualTo(3);
  }
}
