package io.drainproxy.fake;

import io.drainproxy.log.Faults;
import io.drainproxy.transport.Acceptor;
import io.drainproxy.transport.Link;
import io.drainproxy.transport.Loop;
import io.drainproxy.transport.Pipe;
import java.io.IOException;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;

/**
 * An event loop with no thread: its clock moves only when the test says, and its sockets are fake.
 */
public final class FakeLoop implements Loop {
  private static final InetAddress POD = InetAddress.ofLiteral("10.0.0.9");

  private record Timer(long due, long order, Runnable task) {}

  /** The sockets that the proxy has dialled, oldest first. */
  public final List<FakeSocket> dialled = new ArrayList<>();

  public boolean appListens = true;

  private final List<FakeSocket> sockets = new ArrayList<>();
  private final Deque<Acceptor.Accepted> queue = new ArrayDeque<>();
  private final Map<Integer, Runnable> listeners = new HashMap<>();
  private final PriorityQueue<Timer> timers =
      new PriorityQueue<>(Comparator.comparingLong(Timer::due).thenComparingLong(Timer::order));
  private long elapsed;
  private long scheduled;

  public boolean listening() {
    return !listeners.isEmpty();
  }

  /** Queues a client's connection, which the next turn accepts. */
  public FakeSocket connect(String client) {
    return connect(client, 8000);
  }

  public FakeSocket connect(String client, int port) {
    FakeSocket socket = newSocket(port);
    queue.add(
        new Acceptor.Accepted(socket, new InetSocketAddress(InetAddress.ofLiteral(client), 1)));
    return socket;
  }

  private FakeSocket newSocket(int port) {
    sockets.add(new FakeSocket(new InetSocketAddress(POD, port)));
    return sockets.getLast();
  }

  private int nextPort() {
    return ((FakeSocket) queue.element().link()).localAddress().getPort();
  }

  /** Turns until nothing more is ready or due. */
  public void run() {
    for (boolean busy = true; busy; ) {
      busy = listening() && !queue.isEmpty();
      if (busy) {
        listeners.get(nextPort()).run();
      }
      sockets.removeIf(socket -> socket.closed);
      for (FakeSocket socket : List.copyOf(sockets)) {
        busy |= socket.poll();
      }
      if (!busy && !timers.isEmpty() && timers.peek().due <= elapsed) {
        Faults.guard(timers.remove().task).run();
        busy = true;
      }
    }
  }

  /** Lets time pass, with each timer running when it is due. */
  public void pass(Duration time) {
    long end = elapsed + time.toNanos();
    run();
    while (elapsed < end) {
      elapsed = timers.isEmpty() ? end : Math.min(end, timers.peek().due);
      run();
    }
  }

  /** Lets time pass with the process stopped. On waking, the timers are the first to run. */
  public void freeze(Duration time) {
    elapsed += time.toNanos();
    while (!timers.isEmpty() && timers.peek().due <= elapsed) {
      Faults.guard(timers.remove().task).run();
    }
  }

  /** It starts close to the overflow, as {@code System.nanoTime} may. */
  @Override
  public long now() {
    return Long.MAX_VALUE - Duration.ofSeconds(7).toNanos() + elapsed;
  }

  @Override
  public void schedule(Runnable task, Duration delay) {
    timers.add(new Timer(elapsed + delay.toNanos(), scheduled++, task));
  }

  @Override
  public Acceptor listen(int port, Runnable whenQueued) {
    listeners.put(port, whenQueued);
    return new Acceptor() {
      @Override
      public Accepted accept() {
        return !queue.isEmpty() && nextPort() == port ? queue.remove() : null;
      }

      @Override
      public void want(boolean connections) {}

      @Override
      public void close() {
        listeners.remove(port);
      }
    };
  }

  @Override
  public Link dial(SocketAddress target, InetSocketAddress source, int inputBuffer)
      throws IOException {
    if (!appListens) {
      throw new ConnectException("Connection refused");
    }
    dialled.add(newSocket(1));
    return dialled.getLast();
  }

  @Override
  public Pipe newPipe() {
    return new FakePipe();
  }
}
