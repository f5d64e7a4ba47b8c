package io.drainproxy.tools.drill;

import io.drainproxy.config.Header;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.buffer.UnpooledByteBufAllocator;
import io.netty.channel.embedded.EmbeddedChannel;
import io.netty.handler.codec.http.DefaultFullHttpRequest;
import io.netty.handler.codec.http.FullHttpRequest;
import io.netty.handler.codec.http.HttpClientCodec;
import io.netty.handler.codec.http.HttpDecoderConfig;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpObject;
import io.netty.handler.codec.http.HttpResponse;
import io.netty.handler.codec.http.HttpUtil;
import io.netty.handler.codec.http.HttpVersion;
import io.netty.handler.codec.http.LastHttpContent;
import io.netty.util.ReferenceCountUtil;
import java.io.EOFException;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.time.Duration;
import java.util.List;

/**
 * A client's HTTP/1.1 connection, on a plain socket. The JDK's clients quietly repeat a request
 * that failed, which would hide exactly what the drill counts.
 */
final class Connection implements AutoCloseable {
  private static final int CONNECT_TIMEOUT_MILLIS = 10_000;
  private static final int LONGEST_HEAD = 1 << 20;

  private final Socket socket = new Socket(Proxy.NO_PROXY);
  private final byte[] buffer = new byte[16 << 10];
  private final EmbeddedChannel codec =
      new EmbeddedChannel(
          new HttpClientCodec(
              new HttpDecoderConfig().setMaxHeaderSize(LONGEST_HEAD), false, false));

  /** A response that came whole. */
  record Response(int status, boolean keepAlive) {}

  Connection(InetSocketAddress server) throws IOException {
    codec.config().setAllocator(new UnpooledByteBufAllocator(false));
    try {
      socket.connect(server, CONNECT_TIMEOUT_MILLIS);
      socket.setTcpNoDelay(true);
    } catch (IOException e) {
      close();
      throw e;
    }
  }

  /**
   * Makes one request.
   *
   * @param timeout the longest silence; zero for no limit
   * @throws IOException if the response does not come whole
   */
  Response exchange(String method, String path, List<Header> headers, Duration timeout)
      throws IOException {
    socket.setSoTimeout((int) timeout.toMillis());
    send(method, path, headers);
    Response response = new Response(0, false);
    while (true) {
      HttpObject part = nextPart();
      if (part instanceof HttpResponse head) {
        response = new Response(head.status().code(), HttpUtil.isKeepAlive(head));
      }
      if (part instanceof LastHttpContent && response.status() >= 200) {
        return response;
      }
    }
  }

  /** Waits as a pooled connection does, and tells whether the server has left it open. */
  boolean staysOpenFor(Duration pause) {
    try {
      socket.setSoTimeout((int) pause.toMillis());
      var _ = socket.getInputStream().read();
      return false;
    } catch (IOException e) {
      return e instanceof SocketTimeoutException;
    }
  }

  @Override
  public void close() throws IOException {
    codec.finishAndReleaseAll();
    socket.close();
  }

  private void send(String method, String path, List<Header> headers) throws IOException {
    FullHttpRequest request =
        new DefaultFullHttpRequest(HttpVersion.HTTP_1_1, HttpMethod.valueOf(method), path);
    headers.forEach(header -> request.headers().add(header.name(), header.value()));
    if (!request.headers().contains(HttpHeaderNames.HOST)) {
      request.headers().set("Host", "localhost");
    }
    if (method.equals("POST")) {
      request.headers().set("Content-Length", 0);
    }
    codec.writeOutbound(request);
    for (ByteBuf bytes; (bytes = codec.readOutbound()) != null; ) {
      try {
        bytes.readBytes(socket.getOutputStream(), bytes.readableBytes());
      } finally {
        bytes.release();
      }
    }
  }

  /** Returns the next piece of the response, without its bytes. */
  private HttpObject nextPart() throws IOException {
    while (codec.inboundMessages().isEmpty()) {
      if (!codec.isOpen()) {
        throw new EOFException("the connection was closed before the response was whole");
      }
      int length = socket.getInputStream().read(buffer);
      if (length < 0) {
        codec.finish();
      } else {
        codec.writeInbound(Unpooled.copiedBuffer(buffer, 0, length));
      }
    }
    Object message = codec.readInbound();
    ReferenceCountUtil.release(message);
    if (message instanceof HttpObject part && part.decoderResult().isSuccess()) {
      return part;
    }
    throw new IOException("the response was cut short, or is not HTTP/1");
  }
}
