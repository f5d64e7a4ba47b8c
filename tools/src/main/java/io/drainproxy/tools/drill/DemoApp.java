package io.drainproxy.tools.drill;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;

/** The drill's built-in app. Like many real ones, it simply dies on SIGTERM. */
public final class DemoApp {
  static final String SLOW_PATH = "/slow";
  static final String JOB_PATH = "/jobs";
  static final String PENDING_PATH = "/pending";
  static final String JOB_DONE = "job finished";
  static final Duration WORK = Duration.ofSeconds(8);

  private static final int BACKLOG = 1024;

  private final AtomicInteger pendingJobs = new AtomicInteger();

  private DemoApp() {}

  /** Serves on the loopback port that is the only argument. */
  public static void main(String[] args) throws IOException {
    DemoApp app = new DemoApp();
    int port = Integer.parseInt(args[0]);
    try (ServerSocket server = new ServerSocket(port, BACKLOG, InetAddress.getLoopbackAddress())) {
      while (true) {
        Socket client = server.accept();
        Thread.startVirtualThread(() -> app.serve(client));
      }
    }
  }

  private void serve(Socket client) {
    try (client) {
      var in = new BufferedReader(new InputStreamReader(client.getInputStream(), ISO_8859_1));
      for (String request; (request = in.readLine()) != null; ) {
        String header;
        do {
          header = in.readLine();
        } while (header != null && !header.isEmpty());
        client.getOutputStream().write(answer(request).getBytes(ISO_8859_1));
      }
    } catch (IOException | InterruptedException e) {
      System.out.println("connection lost: " + e.getMessage());
    }
  }

  private String answer(String request) throws InterruptedException {
    return switch (request.replaceFirst(" HTTP/.*", "")) {
      case "GET /" -> response("200 OK", "ok");
      case "GET " + PENDING_PATH -> response("200 OK", pendingJobs.toString());
      case "GET " + SLOW_PATH -> {
        Thread.sleep(WORK);
        yield response("200 OK", "done");
      }
      case "POST " + JOB_PATH -> {
        pendingJobs.incrementAndGet();
        CompletableFuture.delayedExecutor(WORK.toMillis(), TimeUnit.MILLISECONDS)
            .execute(this::finishJob);
        yield response("202 Accepted", "accepted");
      }
      default -> response("404 Not Found", "no such page");
    };
  }

  private void finishJob() {
    System.out.println(JOB_DONE);
    pendingJobs.decrementAndGet();
  }

  private static String response(String status, String body) {
    return "HTTP/1.1 %s\r\nContent-Length: %d\r\n\r\n%s".formatted(status, body.length(), body);
  }
}
