package io.drainproxy.transport;

import io.netty.buffer.ByteBuf;
import io.netty.channel.IoEventLoop;
import java.io.IOException;
import java.net.ConnectException;
import java.net.InetSocketAddress;
import java.net.SocketOption;
import java.net.StandardSocketOptions;
import java.nio.channels.SelectionKey;
import java.nio.channels.SocketChannel;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A socket of the JDK's. */
final class NioLink implements Link {
  private static final Logger LOG = LoggerFactory.getLogger(NioLink.class);

  private final SocketChannel channel;
  private final NioEvents events;
  private @Nullable Handler handler;
  private boolean endWhenConnected;

  NioLink(IoEventLoop loop, SocketChannel channel) {
    this.channel = channel;
    this.events = new NioEvents(loop, channel, this::ready);
  }

  @Override
  public void open(Handler handler) {
    this.handler = handler;
  }

  private void ready(int ops) {
    if (handler != null) {
      handler.ready(ops != SelectionKey.OP_WRITE);
    }
  }

  @Override
  public void want(boolean reads, boolean writes) {
    int ops = (reads ? SelectionKey.OP_READ : 0) | (writes ? SelectionKey.OP_WRITE : 0);
    events.want(ops != 0 && channel.isConnectionPending() ? SelectionKey.OP_CONNECT : ops);
  }

  @Override
  public int read(ByteBuf into, int most) throws IOException {
    return connected() ? channel.read(into.internalNioBuffer(0, most)) : 0;
  }

  @Override
  public int write(ByteBuf bytes, int from, int to) throws IOException {
    return connected() ? channel.write(bytes.internalNioBuffer(from, to - from)) : 0;
  }

  private boolean connected() throws ConnectException {
    try {
      if (!channel.isConnected() && channel.finishConnect() && endWhenConnected) {
        endOutput();
      }
      return channel.isConnected();
    } catch (IOException e) {
      throw new ConnectException(e.getMessage());
    }
  }

  /** The JDK gives no error number. */
  @Override
  public boolean closedInOrder(IOException writeFailure) {
    return String.valueOf(writeFailure.getMessage()).contains("Broken pipe");
  }

  @Override
  public void endOutput() {
    endWhenConnected = true;
    try {
      if (channel.isConnected()) {
        channel.shutdownOutput();
      }
    } catch (IOException e) {
      LOG.debug("shutdown failed", e);
    }
  }

  @Override
  public long acknowledged() {
    return UNKNOWN;
  }

  @Override
  public boolean dead() {
    return false;
  }

  @Override
  public int inputBuffer() {
    try {
      return channel.getOption(StandardSocketOptions.SO_RCVBUF);
    } catch (IOException e) {
      return 0;
    }
  }

  @Override
  public void limitInput(int bytes) {
    set(StandardSocketOptions.SO_RCVBUF, bytes);
  }

  @Override
  public void limitOutput(int bytes) {
    set(StandardSocketOptions.SO_SNDBUF, bytes);
  }

  @Override
  public void resetOnClose(boolean on) {
    set(StandardSocketOptions.SO_LINGER, on ? 0 : -1);
  }

  @Override
  public void close() {
    handler = null;
    events.close();
  }

  @Override
  public InetSocketAddress localAddress() throws IOException {
    return (InetSocketAddress) channel.getLocalAddress();
  }

  private void set(SocketOption<Integer> option, int value) {
    try {
      channel.setOption(option, value);
    } catch (IOException e) {
      LOG.debug("cannot set {}", option, e);
    }
  }
}
