package io.drainproxy.benchmarks;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The app behind the proxies, on two ports and a Unix socket.
 *
 * @param port fails a request that did not come like with like: see {@link #guard}
 * @param poolingPort takes any request, for the peers that pool or translate
 */
record App(int port, Path socket, int poolingPort, @Nullable Tls tls, Runnable stop)
    implements AutoCloseable {
  static final int LARGE_BODY = 1 << 20;
  static final String SMALL_BODY = "{\"id\":48151,\"note\":\"" + "x".repeat(490) + "\"}";

  static App nginx(Path folder, boolean http2) throws IOException, InterruptedException {
    Workload workload = http2 ? Workload.H2_STREAMS : Workload.KEEP_ALIVE;
    return nginx(folder, workload, Inputs.STANDARD, Network.LOOPBACK);
  }

  /** nginx, which leaves the most of its core to the load. */
  static App nginx(Path folder, Workload workload, Inputs inputs, Network network)
      throws IOException, InterruptedException {
    return nginx(folder, workload, inputs, network, Programs.freePort());
  }

  static App nginx(Path folder, Workload workload, Inputs inputs, Network network, int port)
      throws IOException, InterruptedException {
    int poolingPort = Programs.freePort();
    Path socket = folder.resolve("app.sock");
    Tls tls = workload.isTls() ? Tls.create(folder) : null;
    Files.write(folder.resolve("download"), new byte[inputs.largeBytes()]);
    Map<String, Object> values = new HashMap<>(answers(inputs));
    values.put("host", network.listenAddress());
    values.put("port", port);
    values.put("pooling", poolingPort);
    values.put("socket", socket);
    values.put("guard", guard(workload, port));
    ProcessBuilder command =
        new ProcessBuilder(
            network.inPod(PeerCommands.nginx(folder, "nginx-app.conf", workload, tls, values)));
    return new App(port, socket, poolingPort, tls, Server.start(command, port, folder)::close);
  }

  private static Map<String, String> answers(Inputs inputs) {
    return Map.of(
        "headers",
        inputs.responseHeaders().stream()
            .map(header -> "add_header " + header.replaceFirst(": ", " \"") + "\";")
            .collect(Collectors.joining("\n")),
        "calls",
        inputs.calls().stream()
            .map(
                call ->
                    "location = %s { return 200 '%s'; }"
                        .formatted(call.path().replaceFirst("\\?.*", ""), call.answer()))
            .collect(Collectors.joining("\n")));
  }

  /**
   * Voids the row if a proxy in the ratio translates HTTP/2, or spares itself a new connection. The
   * load goes straight to the app first, so it is held to the same.
   */
  private static String guard(Workload workload, int port) {
    String seen;
    String wanted;
    if (workload.isHttp2()) {
      seen = "$server_protocol";
      wanted = "HTTP/2.0";
    } else if (workload.opensConnections()) {
      seen = "$connection_requests";
      wanted = "1";
    } else {
      return "";
    }
    return "set $leg '$server_port %s'; if ($leg ~ '^%d (?!\\Q%s\\E$)') { return 421; }"
        .formatted(seen, port, wanted);
  }

  @Override
  public void close() {
    stop.run();
  }
}
