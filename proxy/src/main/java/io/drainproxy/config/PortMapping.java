package io.drainproxy.config;

import java.nio.charset.StandardCharsets;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * One port that the proxy listens on, and where the app takes its traffic.
 *
 * @param opaque whether protocol detection is skipped
 * @param tls whether the proxy ends TLS, and opens it again to the app
 */
public record PortMapping(int listen, Target app, boolean opaque, boolean tls) {
  private static final Pattern FORM =
      Pattern.compile("(?i)(\\d+)\\s*:\\s*(?:(\\d+)|unix:(/.+?))\\s*(?:/\\s*(tcp|tls))?");
  private static final int LONGEST_SOCKET_PATH = 103;

  /** Where the app listens. */
  public sealed interface Target {}

  /** A TCP port on the app's address. */
  public record Tcp(int port) implements Target {
    // The JVM would generate these two at every start, which takes milliseconds.
    @Override
    public boolean equals(@Nullable Object other) {
      return other instanceof Tcp tcp && tcp.port == port;
    }

    @Override
    public int hashCode() {
      return port;
    }

    @Override
    public String toString() {
      return Integer.toString(port);
    }
  }

  /** A Unix domain socket. */
  public record Unix(String path) implements Target {
    @Override
    public String toString() {
      return "unix:" + path;
    }
  }

  static PortMapping parse(String text) {
    Matcher form = FORM.matcher(text);
    if (!form.matches()) {
      throw new IllegalArgumentException(
          "expected LISTEN:APP, such as 8000:8080, 5433:5432/tcp, 8000:8443/tls or 8000:unix:/run/app.sock");
    }
    String path = form.group(3);
    if (path != null && path.getBytes(StandardCharsets.UTF_8).length > LONGEST_SOCKET_PATH) {
      throw new IllegalArgumentException(
          "expected a socket path of at most " + LONGEST_SOCKET_PATH + " bytes");
    }
    Target app = path == null ? new Tcp(Values.port(form.group(2))) : new Unix(path);
    return new PortMapping(
        Values.port(form.group(1)),
        app,
        "tcp".equalsIgnoreCase(form.group(4)),
        "tls".equalsIgnoreCase(form.group(4)));
  }

  /** Returns the mapping as the {@code ports} setting writes it. */
  @Override
  public String toString() {
    return listen + ":" + app + (opaque ? "/tcp" : "") + (tls ? "/tls" : "");
  }
}
