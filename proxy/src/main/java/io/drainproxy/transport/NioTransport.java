package io.drainproxy.transport;

import io.netty.channel.IoEventLoop;
import io.netty.channel.IoHandlerFactory;
import io.netty.channel.ServerChannel;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.net.StandardProtocolFamily;
import java.net.StandardSocketOptions;
import java.nio.channels.SelectionKey;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import org.jspecify.annotations.Nullable;

/** Any system, through the JDK's selectors. */
final class NioTransport extends Transport {
  @Override
  public String name() {
    return "nio";
  }

  @Override
  IoHandlerFactory handlers() {
    return NioIoHandler.newFactory();
  }

  @Override
  public ServerChannel newServerChannel() {
    return new NioServerSocketChannel();
  }

  @Override
  @Nullable Pipe newPipe() {
    return null;
  }

  @Override
  Acceptor listen(IoEventLoop loop, int port, Runnable queued) throws IOException {
    ServerSocketChannel channel = ServerSocketChannel.open();
    try {
      channel.setOption(StandardSocketOptions.SO_REUSEADDR, true);
      channel.bind(listeningAddress(port), BACKLOG).configureBlocking(false);
    } catch (IOException e) {
      channel.close();
      throw e;
    }
    return new NioAcceptor(loop, channel, queued);
  }

  @Override
  Link dial(
      IoEventLoop loop, SocketAddress target, @Nullable InetSocketAddress source, int inputBuffer)
      throws IOException {
    boolean tcp = target instanceof InetSocketAddress;
    SocketChannel channel =
        tcp ? SocketChannel.open() : SocketChannel.open(StandardProtocolFamily.UNIX);
    try {
      channel.configureBlocking(false);
      if (tcp) {
        channel.setOption(StandardSocketOptions.TCP_NODELAY, true);
      }
      if (inputBuffer < Link.USUAL_BUFFER) {
        channel.setOption(StandardSocketOptions.SO_RCVBUF, inputBuffer);
      }
      if (source != null) {
        channel.setOption(StandardSocketOptions.SO_REUSEADDR, source.getPort() != 0).bind(source);
      }
      channel.connect(target);
    } catch (IOException e) {
      channel.close();
      throw e;
    }
    return new NioLink(loop, channel);
  }

  private record NioAcceptor(IoEventLoop loop, ServerSocketChannel channel, NioEvents events)
      implements Acceptor {
    NioAcceptor(IoEventLoop loop, ServerSocketChannel channel, Runnable queued) {
      this(loop, channel, new NioEvents(loop, channel, _ -> queued.run()));
    }

    @Override
    public @Nullable Accepted accept() throws IOException {
      SocketChannel client = channel.accept();
      if (client == null) {
        return null;
      }
      try {
        client.configureBlocking(false);
        client.setOption(StandardSocketOptions.TCP_NODELAY, true);
        client.setOption(StandardSocketOptions.SO_KEEPALIVE, true);
        return new Accepted(
            new NioLink(loop, client), (InetSocketAddress) client.getRemoteAddress());
      } catch (IOException e) {
        client.close();
        throw e;
      }
    }

    @Override
    public void want(boolean connections) {
      events.want(connections ? SelectionKey.OP_ACCEPT : 0);
    }

    @Override
    public void close() {
      events.close();
    }
  }
}
