package io.drainproxy.it.support;

import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/**
 * Stands in for a Service: new connections go to the current backend, and established ones stay
 * pinned. It passes on half-closes and resets, and never retries.
 */
public final class Balancer implements AutoCloseable {
  private final SocketApp front;
  private final long delayMillis;
  private volatile int backend;

  public Balancer(int backend) {
    this(backend, 0);
  }

  /** Makes a slow link, which delays all bytes in both directions. */
  public Balancer(int backend, long delayMillis) {
    this.backend = backend;
    this.delayMillis = delayMillis;
    front = new SocketApp(this::forward);
  }

  public int port() {
    return front.port();
  }

  public Wire connect() {
    return Wire.to(port());
  }

  public void moveTo(int port) {
    backend = port;
  }

  @Override
  public void close() {
    front.close();
  }

  private void forward(Wire client) throws InterruptedException {
    try (Wire server = Wire.to(backend)) {
      Thread upstream = Thread.startVirtualThread(() -> pump(client, server));
      pump(server, client);
      upstream.join();
    }
  }

  private void pump(Wire from, Wire to) {
    try (ExecutorService link = Executors.newSingleThreadExecutor(Thread.ofVirtual().factory())) {
      try {
        from.socket().setSoTimeout(0);
        byte[] buffer = new byte[16 << 10];
        for (int n; (n = from.input().read(buffer)) >= 0; ) {
          byte[] bytes = Arrays.copyOf(buffer, n);
          deliver(link, () -> to.send(bytes));
        }
        deliver(link, to::halfClose);
      } catch (IOException e) {
        deliver(link, to::reset);
      }
    }
  }

  private void deliver(ExecutorService link, Runnable step) {
    Instant due = Instant.now().plusMillis(delayMillis);
    link.submit(
        () -> {
          Thread.sleep(Duration.between(Instant.now(), due));
          step.run();
          return null;
        });
  }
}
