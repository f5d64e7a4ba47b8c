package io.drainproxy.benchmarks;

import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** A port to send load to, and the proxy behind it, if any, whose cost is measured. */
record Target(int port, @Nullable Server proxy) implements AutoCloseable {
  /** The timed part of a load. */
  interface Sender {
    Traffic send() throws IOException, InterruptedException;
  }

  String url(String path) {
    return "http://127.0.0.1:" + port + path;
  }

  Sample measure(int seconds, Sender sender) throws IOException, InterruptedException {
    long before = cpuNanos();
    Traffic traffic = sender.send();
    long cpu = cpuNanos() - before;
    return new Sample(
        cpu / 1000.0 / traffic.requests(),
        (double) traffic.requests() / seconds,
        traffic.p50Micros() / 1000,
        traffic.p99Micros() / 1000,
        proxy == null ? 0 : proxy.peakMebibytes());
  }

  private long cpuNanos() {
    return proxy == null ? 0 : proxy.cpuNanos();
  }

  @Override
  public void close() {
    if (proxy != null) {
      proxy.close();
    }
  }
}
