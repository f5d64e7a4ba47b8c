package io.drainproxy.app;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.drainproxy.drain.DrainedApp.Bypass;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.UnaryOperator;

/**
 * Real sockets, all of one user. This JVM is the app and the clients that bypass the proxy; a shell
 * plays the proxy.
 */
final class SocketScene implements AutoCloseable {
  private static final Duration PATIENCE = Duration.ofSeconds(30);

  /** A client's socket, and the app's end of it. */
  record Ends(Socket client, Socket app) {
    void request(String text) throws IOException {
      pass(text, client, app);
    }

    void answer(String text) throws IOException {
      pass(text, app, client);
    }

    private static void pass(String text, Socket from, Socket to) throws IOException {
      from.getOutputStream().write(text.getBytes(UTF_8));
      to.getInputStream().skipNBytes(text.length());
    }
  }

  final ServerSocket app;
  private final Process proxy = new ProcessBuilder("bash").redirectErrorStream(true).start();
  private final List<Socket> open = new ArrayList<>();
  private final BypassTracker tracker = new BypassTracker(List.of(), _ -> {});
  private final SocketTable table = new SocketTable();
  final ForeignSockets foreign;

  SocketScene(ServerSocket app, UnaryOperator<InetAddress> shownAs) throws IOException {
    this.app = app;
    app.setSoTimeout((int) PATIENCE.toMillis());
    this.foreign =
        new ForeignSockets(proxy.pid(), Set.of(app.getLocalPort()), shownAs, table::read);
  }

  Ends connect(InetAddress to, InetAddress from, int fromPort) throws IOException {
    Socket client = new Socket(to, app.getLocalPort(), from, fromPort);
    client.setTcpNoDelay(true);
    open.add(client);
    return new Ends(client, accept());
  }

  /** Has the proxy dial and send a request, and returns the app's end once it has read that. */
  Socket proxyDials(InetAddress host, int port, String request) throws IOException {
    tellProxy(
        "exec {fd}<>/dev/tcp/%s/%d; printf %s >&$fd"
            .formatted(host.getHostAddress(), port, request));
    Socket socket = accept();
    socket.getInputStream().skipNBytes(request.length());
    return socket;
  }

  void tellProxy(String command) throws IOException {
    proxy.getOutputStream().write((command + "\n").getBytes(UTF_8));
    proxy.getOutputStream().flush();
  }

  /** Returns the bypassing connections whose clients are owed something. */
  List<Bypass> owed() throws IOException {
    return tracker.see(foreign.find(), List.of(), System.nanoTime() / 1_000_000).stream()
        .filter(each -> each.activity().owed())
        .toList();
  }

  List<Bypass> awaitOwed(int count) throws IOException, InterruptedException {
    long end = System.nanoTime() + PATIENCE.toNanos();
    List<Bypass> owed = owed();
    while (owed.size() != count) {
      assertThat(end - System.nanoTime()).as("time left, with %s owed", owed).isPositive();
      Thread.sleep(20);
      owed = owed();
    }
    return owed;
  }

  Socket accept() throws IOException {
    Socket socket = app.accept();
    socket.setTcpNoDelay(true);
    open.add(socket);
    return socket;
  }

  @Override
  public void close() throws IOException {
    proxy.destroyForcibly();
    app.close();
    table.close();
    for (Socket socket : open) {
      socket.close();
    }
  }
}
