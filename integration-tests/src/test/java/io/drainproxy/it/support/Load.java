package io.drainproxy.it.support;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongSupplier;
import java.util.function.Supplier;

/** Clients that repeat a call until they are stopped. A call that throws is lost, not retried. */
public final class Load implements AutoCloseable {
  /** One client's call. Its id is unique, so that an app can tell if it ran twice. */
  public interface Client extends AutoCloseable {
    void call(String id) throws Exception;

    @Override
    default void close() {}
  }

  private final Queue<Thread> threads = new ConcurrentLinkedQueue<>();
  private final Queue<Throwable> failures = new ConcurrentLinkedQueue<>();
  private final CountDownLatch stopped = new CountDownLatch(1);
  private final AtomicLong ids = new AtomicLong();
  private final AtomicLong succeeded = new AtomicLong();

  /** Starts more clients, each of which pauses for the gap after every call. */
  public Load add(int count, LongSupplier gapMillis, Supplier<Client> clients) {
    for (int i = 0; i < count; i++) {
      threads.add(Thread.startVirtualThread(() -> repeat(clients, gapMillis)));
    }
    return this;
  }

  /** Returns a client that POSTs its id on a new connection each time, and expects it back. */
  public static Client newConnections(Supplier<Wire> connect, String target) {
    return id -> {
      try (Wire wire = connect.get()) {
        post(wire, target, id);
      }
    };
  }

  /** Returns a client that does the same on one connection, until it is told to leave. */
  public static Client keepAlive(Supplier<Wire> connect, String target) {
    return new Client() {
      private Wire wire;

      @Override
      public void call(String id) {
        boolean reusable = false;
        try {
          wire = wire == null ? connect.get() : wire;
          reusable = !post(wire, target, id).saysClose();
        } finally {
          if (!reusable) {
            close();
          }
        }
      }

      @Override
      public void close() {
        if (wire != null) {
          wire.close();
          wire = null;
        }
      }
    };
  }

  public long succeeded() {
    return succeeded.get();
  }

  public List<Throwable> failures() {
    return List.copyOf(failures);
  }

  /** Waits until this many further calls have succeeded, or one has failed. */
  public void awaitMore(int calls) {
    long goal = succeeded() + calls;
    Wait.until(calls + " more calls", () -> succeeded() >= goal || !failures.isEmpty());
  }

  /** Stops, and checks that calls were made and that none failed. */
  public void assertNoneLost() {
    close();
    if (!failures.isEmpty()) {
      throw new AssertionError(failures.size() + " of " + ids + " calls lost", failures.peek());
    }
    assertThat(succeeded()).isPositive();
  }

  /** Lets each client finish its call, and stops it. */
  @Override
  public void close() {
    stopped.countDown();
    Duration patience = Wait.PATIENCE.multipliedBy(2);
    threads.forEach(thread -> assertThat(Unchecked.get(() -> thread.join(patience))).isTrue());
  }

  private void repeat(Supplier<Client> clients, LongSupplier gapMillis) {
    try (Client client = clients.get()) {
      do {
        attempt(client);
      } while (!stopped.await(gapMillis.getAsLong(), TimeUnit.MILLISECONDS));
    } catch (Exception e) {
      failures.add(e);
    }
  }

  private void attempt(Client client) {
    try {
      client.call("call-" + ids.incrementAndGet());
      succeeded.incrementAndGet();
    } catch (Exception | AssertionError e) {
      failures.add(e);
    }
  }

  private static Message post(Wire wire, String target, String id) {
    Message response = wire.exchange(Message.request("POST", target, id));
    assertThat(response.status()).isEqualTo(200);
    assertThat(response.body()).isEqualTo(id);
    return response;
  }
}
