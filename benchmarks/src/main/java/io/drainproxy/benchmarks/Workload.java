package io.drainproxy.benchmarks;

import com.sun.management.UnixOperatingSystemMXBean;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;

/** The kinds of traffic that are measured. */
@SuppressWarnings("ImmutableEnumChecker") // every Load is a record of constants
enum Workload {
  KEEP_ALIVE("HTTP/1.1 keep-alive, 64 connections", Wrk.get(64, Load.PATH)),
  H2_STREAMS("HTTP/2, 8 connections x 32 streams", new H2load(8, 32)),
  H2_CONNECTIONS("HTTP/2, 64 connections x 1 stream", new H2load(64, 1)),
  DOWNLOAD("1 MiB downloads, 8 connections", Wrk.get(8, "/download")),
  UPLOAD("1 MiB uploads, 8 connections", new Wrk(8, "/upload", App.LARGE_BODY, List.of())),
  MANY_DOWNLOADS("1 MiB downloads, 64 connections", Wrk.get(64, "/download")),
  NEW_CONNECTION("A new connection per request", Wrk.get(64, Load.PATH, "Connection: close")),
  CHUNKED("Responses of 8 small chunks", Wrk.get(64, Load.PATH)),
  COOKIES("8 KB of cookies", Wrk.get(64, Load.PATH, "Cookie: session=" + "c".repeat(8000))),
  WEBSOCKET("WebSocket echo, 100 bytes", new WebSocketLoad(64)),
  IDLE(
      String.format(Locale.ROOT, "%,d mostly idle connections", idleConnections()),
      new PacedLoad(idleConnections())),
  FIXED_RATE("1,000 requests a second", new PacedLoad(16));

  final String title;
  final Load load;

  Workload(String title, Load load) {
    this.title = title;
    this.load = load;
  }

  App startApp(Path folder) throws IOException, InterruptedException {
    return switch (this) {
      case UPLOAD, CHUNKED, WEBSOCKET -> StreamingApp.start(folder);
      default -> App.nginx(folder, isHttp2());
    };
  }

  boolean isHttp2() {
    return load instanceof H2load;
  }

  boolean isBulk() {
    return this == DOWNLOAD || this == UPLOAD || this == MANY_DOWNLOADS;
  }

  /** 10,000, or as many as the limit on open files allows: two for each, and some to spare. */
  private static int idleConnections() {
    var system = (UnixOperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean();
    return (int) Math.min(10_000, system.getMaxFileDescriptorCount() / 2 - 300);
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
