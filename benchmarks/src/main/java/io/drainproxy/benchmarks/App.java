package io.drainproxy.benchmarks;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;

/**
 * The app behind the proxies, on a loopback port and on a Unix socket.
 *
 * @param http1Port speaks HTTP/1.1 even where the other two speak HTTP/2
 */
record App(int port, Path socket, int http1Port, Runnable stop) implements AutoCloseable {
  static final int LARGE_BODY = 1 << 20;
  static final String SMALL_BODY = "{\"id\":48151,\"note\":\"" + "x".repeat(490) + "\"}";

  /** nginx, which leaves the most of its core to the load. */
  static App nginx(Path folder, boolean http2) throws IOException, InterruptedException {
    int port = Programs.freePort();
    int http1Port = Programs.freePort();
    Path socket = folder.resolve("app.sock");
    Files.write(folder.resolve("download"), new byte[LARGE_BODY]);
    Map<String, ?> values =
        Map.of(
            "port",
            port,
            "http1",
            http1Port,
            "socket",
            socket,
            "protocol",
            http2 ? "http2" : "",
            "body",
            SMALL_BODY);
    ProcessBuilder command = new ProcessBuilder(Programs.nginx(folder, "nginx-app.conf", values));
    return new App(port, socket, http1Port, Server.start(command, port, folder)::close);
  }

  @Override
  public void close() {
    stop.run();
  }
}
