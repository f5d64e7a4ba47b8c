package io.drainproxy.app;

import static org.assertj.core.api.Assertions.assertThat;

import io.drainproxy.config.Settings;
import io.drainproxy.drain.DrainedApp;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

@EnabledOnOs(OS.LINUX)
class AppWatcherTest {
  private static final InetAddress LOOPBACK = InetAddress.ofLiteral("127.0.0.1");

  private final Semaphore changes = new Semaphore(0);

  @Test
  void aBypassingRequestIsListedFromTheFirstAnswerOnAndFollowed() throws Exception {
    try (SocketScene scene = new SocketScene(new ServerSocket(0, 100, LOOPBACK), source -> source);
        ExecutorService workers = Executors.newCachedThreadPool()) {
      // Here this JVM is the proxy, so the shell is the one that bypasses it.
      var request = scene.proxyDials(LOOPBACK, scene.app.getLocalPort(), "slow");
      scene.connect(LOOPBACK, LOOPBACK, 0).request("the proxy's own");
      Settings settings =
          Settings.load(Map.of("DRAIN_PORTS", "8000:" + scene.app.getLocalPort()), null);
      DrainedApp watch =
          new App(settings, new AppAddresses(settings), workers)
              .watch(source -> source, changes::release);
      try {
        awaitChangeTo(watch::awaitWork);
        assertThat(watch.bypassing())
            .map(DrainedApp.Bypass::client)
            .containsExactly("127.0.0.1:" + request.getPort());

        request.getOutputStream().write('!');
        for (int look = 0; watch.bypassing().getFirst().activity().owed(); look++) {
          assertThat(look).as("looks since the answer").isLessThan(3000);
          Thread.sleep(10);
        }
      } finally {
        watch.close();
      }
    }
  }

  /** Looks only when it is told to, as a drain does. */
  private void awaitChangeTo(BooleanSupplier condition) throws InterruptedException {
    do {
      assertThat(changes.tryAcquire(30, TimeUnit.SECONDS)).as("a change is announced").isTrue();
    } while (!condition.getAsBoolean());
  }
}
