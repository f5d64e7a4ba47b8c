package io.drainproxy.tools.remote;

import io.drainproxy.Version;
import io.drainproxy.config.UserError;
import java.io.IOException;
import java.io.InputStream;
import java.net.ConnectException;
import java.net.HttpURLConnection;
import java.net.Proxy;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.time.Duration;

/** Calls the admin port of the sidecar on this host or in this pod. */
final class AdminClient {
  private static final int CONNECT_TIMEOUT_MILLIS = 10_000;
  private static final int LONGEST_ANSWER = 4 << 20;

  private final int port;

  /** A status code and the body that came with it, stripped. */
  public record Answer(int status, String body) {}

  public AdminClient(int port) {
    this.port = port;
  }

  /**
   * Makes one call.
   *
   * @param timeout how long to wait for the answer; zero waits for as long as the call is held
   * @throws UserError if no answer comes
   */
  public Answer call(String method, String path, Duration timeout) {
    try {
      return exchange(method, path, timeout);
    } catch (ConnectException e) {
      throw new UserError(
          "no sidecar listens on 127.0.0.1:%d; if its admin port is another, give --port"
              .formatted(port));
    } catch (IOException e) {
      throw new UserError(
          "no answer to %s from 127.0.0.1:%d: %s".formatted(path, port, e.getMessage()));
    }
  }

  /** Returns the error for an answer that no sidecar's admin port gives. */
  UserError unexpected(String path, Answer answer) {
    return new UserError(
        "127.0.0.1:%d is not a sidecar's admin port: its answer to %s (status %d) is not one that drain-proxy gives"
            .formatted(port, path, answer.status()));
  }

  private Answer exchange(String method, String path, Duration timeout) throws IOException {
    // The sidecar trusts exactly this address, so neither a name nor an HTTP proxy may stand in.
    URI uri = URI.create("http://127.0.0.1:" + port + path);
    HttpURLConnection http = (HttpURLConnection) uri.toURL().openConnection(Proxy.NO_PROXY);
    try {
      http.setRequestMethod(method);
      http.setRequestProperty("User-Agent", "drain-proxy/" + Version.current());
      http.setInstanceFollowRedirects(false);
      http.setConnectTimeout(CONNECT_TIMEOUT_MILLIS);
      http.setReadTimeout((int) timeout.toMillis());
      if (method.equals("POST")) {
        // Only in streaming mode does HttpURLConnection not repeat a POST that got no answer.
        http.setDoOutput(true);
        http.setFixedLengthStreamingMode(0);
        http.getOutputStream().close();
      }
      int status = http.getResponseCode();
      try (InputStream body = status < 400 ? http.getInputStream() : http.getErrorStream()) {
        byte[] bytes = body == null ? new byte[0] : body.readNBytes(LONGEST_ANSWER);
        return new Answer(status, new String(bytes, StandardCharsets.UTF_8).strip());
      }
    } finally {
      http.disconnect();
    }
  }
}
