package io.drainproxy.transport;

import io.netty.channel.IoEvent;
import io.netty.channel.IoEventLoop;
import io.netty.channel.IoRegistration;
import io.netty.channel.nio.NioIoEvent;
import io.netty.channel.nio.NioIoHandle;
import io.netty.channel.nio.NioIoOps;
import java.io.IOException;
import java.nio.channels.SelectableChannel;
import java.util.function.IntConsumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One channel's place in an event loop's selector. */
final class NioEvents implements NioIoHandle {
  private static final Logger LOG = LoggerFactory.getLogger(NioEvents.class);

  private final SelectableChannel channel;
  private final IntConsumer ready;
  private final IoRegistration registration;

  /** Gives {@code ready} the selection key's ready set. */
  NioEvents(IoEventLoop loop, SelectableChannel channel, IntConsumer ready) {
    this.channel = channel;
    this.ready = ready;
    this.registration = loop.register(this).syncUninterruptibly().getNow();
  }

  void want(int ops) {
    if (registration.isValid()) {
      registration.submit(NioIoOps.valueOf(ops));
    }
  }

  @Override
  public void handle(IoRegistration from, IoEvent event) {
    ready.accept(((NioIoEvent) event).ops().value());
  }

  @Override
  public SelectableChannel selectableChannel() {
    return channel;
  }

  @Override
  public void close() {
    registration.cancel();
    try {
      channel.close();
    } catch (IOException e) {
      LOG.debug("close failed", e);
    }
  }
}
