package io.drainproxy.benchmarks;

import java.io.IOException;
import java.util.Arrays;
import java.util.concurrent.locks.LockSupport;

/** 1,000 requests a second, taking open connections in turn. */
record PacedLoad(int connections) implements Load {
  private static final int PER_SECOND = 1000;
  private static final byte[] REQUEST = Connections.request(PATH, HEADERS);

  @Override
  public Sample run(Target target, int seconds) throws IOException, InterruptedException {
    try (Connections open = new Connections()) {
      for (int i = 0; i < connections; i++) {
        open.open(target.port());
        exchange(open, i);
      }
      return target.measure(seconds, () -> send(open, seconds * PER_SECOND));
    }
  }

  /** Latency runs from when a request was due, so a stall counts against all that it holds up. */
  private Traffic send(Connections open, int requests) throws IOException {
    long[] latencies = new long[requests];
    long due = System.nanoTime();
    for (int i = 0; i < requests; i++) {
      due += 1_000_000_000 / PER_SECOND;
      while (due - System.nanoTime() > 0) {
        LockSupport.parkNanos(due - System.nanoTime());
      }
      exchange(open, i % connections);
      latencies[i] = System.nanoTime() - due;
    }
    return Traffic.of(Arrays.stream(latencies));
  }

  private static void exchange(Connections open, int connection) throws IOException {
    open.send(connection, REQUEST);
    open.expect(connection, "HTTP/1.1 200", App.SMALL_BODY);
  }
}
