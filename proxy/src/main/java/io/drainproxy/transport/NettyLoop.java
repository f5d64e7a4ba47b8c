package io.drainproxy.transport;

import io.drainproxy.log.Faults;
import io.netty.channel.IoEventLoop;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** A {@link Loop} of real sockets, on one of Netty's event loops. */
public record NettyLoop(Transport transport, IoEventLoop events) implements Loop {
  @Override
  public long now() {
    return System.nanoTime();
  }

  @Override
  public void schedule(Runnable task, Duration delay) {
    if (delay.isZero()) {
      events.execute(Faults.guard(task));
    } else {
      events.schedule(Faults.guard(task), delay.toNanos(), TimeUnit.NANOSECONDS);
    }
  }

  @Override
  public Acceptor listen(int port, Runnable queued) throws IOException {
    return transport.listen(events, port, queued);
  }

  @Override
  public Link dial(SocketAddress target, @Nullable InetSocketAddress source, int inputBuffer)
      throws IOException {
    return transport.dial(events, target, source, inputBuffer);
  }

  @Override
  public @Nullable Pipe newPipe() throws IOException {
    return transport.newPipe();
  }
}
