package io.drainproxy.benchmarks;

import io.netty.handler.codec.http2.DefaultHttp2Headers;
import io.netty.handler.codec.http2.Http2Headers;
import io.netty.util.AsciiString;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.UUID;
import java.util.stream.Stream;

/**
 * The headers of calls that a service makes for its users. Much of each is new to HPACK's table.
 */
final class GrpcMetadata {
  private static final int USERS = 200;
  private static final HexFormat HEX = HexFormat.of();
  private static final List<String> METHODS =
      List.of(
          "/shop.orders.v1.OrderService/GetOrder",
          "/shop.orders.v1.OrderService/ListOrders",
          "/shop.orders.v1.OrderService/UpdateOrder");

  private final Random random;
  private final List<AsciiString> tokens;

  GrpcMetadata(long seed) {
    random = new Random(seed);
    tokens = Stream.generate(this::bearerToken).limit(USERS).toList();
  }

  Http2Headers next() {
    String trace = HEX.toHexDigits(random.nextLong()) + HEX.toHexDigits(random.nextLong());
    return new DefaultHttp2Headers(false)
        .method("POST")
        .scheme("http")
        .authority("orders.shop.svc.cluster.local:50051")
        .path(METHODS.get(random.nextInt(METHODS.size())))
        .add("content-type", "application/grpc")
        .add("te", "trailers")
        .add("user-agent", "grpc-java-netty/1.75.0")
        .add("grpc-accept-encoding", "gzip")
        .add("grpc-timeout", random.nextInt(9_000_000, 10_000_000) + "u")
        .add("authorization", tokens.get(random.nextInt(USERS)))
        .add("traceparent", "00-" + trace + "-" + HEX.toHexDigits(random.nextLong()) + "-01")
        .add("x-request-id", new UUID(random.nextLong(), random.nextLong()).toString());
  }

  /** As long as a JWT with a few claims and a 2,048-bit signature. */
  private AsciiString bearerToken() {
    return AsciiString.of(
        "Bearer "
            + String.join(
                ".",
                Inputs.token(random, 36),
                Inputs.token(random, random.nextInt(150, 350)),
                Inputs.token(random, 342)));
  }
}
