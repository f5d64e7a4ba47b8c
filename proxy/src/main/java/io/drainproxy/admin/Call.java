package io.drainproxy.admin;

import io.drainproxy.log.Faults;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelFutureListener;
import io.netty.handler.codec.http.DefaultFullHttpResponse;
import io.netty.handler.codec.http.FullHttpResponse;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpHeaderValues;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.HttpVersion;
import java.net.InetAddress;
import java.nio.charset.StandardCharsets;
import java.util.Set;

/** One request to the admin or metrics port. It may be answered from any thread, once. */
record Call(
    Channel channel,
    InetAddress caller,
    boolean trusted,
    HttpMethod method,
    String path,
    String query,
    String userAgent) {

  ChannelFuture answer(HttpResponseStatus status, String line) {
    return answer(status, "text/plain; charset=utf-8", line + "\n");
  }

  ChannelFuture answer(HttpResponseStatus status, String contentType, String body) {
    return send(response(status, contentType, body));
  }

  /** Answers 405 unless the method is one of these, and returns whether it is. */
  boolean requireMethod(Set<HttpMethod> allowed) {
    if (allowed.contains(method)) {
      return true;
    }
    String names = String.join(", ", allowed.stream().map(HttpMethod::name).sorted().toList());
    FullHttpResponse response =
        response(HttpResponseStatus.METHOD_NOT_ALLOWED, "text/plain", "use " + names + "\n");
    response.headers().set(HttpHeaderNames.ALLOW, names);
    send(response);
    return false;
  }

  private FullHttpResponse response(HttpResponseStatus status, String contentType, String body) {
    byte[] bytes = body.getBytes(StandardCharsets.UTF_8);
    int sent = method.equals(HttpMethod.HEAD) ? 0 : bytes.length;
    FullHttpResponse response =
        new DefaultFullHttpResponse(
            HttpVersion.HTTP_1_1, status, Unpooled.wrappedBuffer(bytes, 0, sent));
    response
        .headers()
        .set(HttpHeaderNames.CONTENT_TYPE, contentType)
        .setInt(HttpHeaderNames.CONTENT_LENGTH, bytes.length)
        .set(HttpHeaderNames.CONNECTION, HttpHeaderValues.CLOSE);
    return response;
  }

  private ChannelFuture send(FullHttpResponse response) {
    return channel
        .writeAndFlush(response)
        .addListener(sent -> Faults.exitIfError(sent.cause()))
        .addListener(ChannelFutureListener.CLOSE);
  }
}
