package io.drainproxy.tools.remote;

import io.drainproxy.config.Settings;
import io.drainproxy.config.UserError;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that say where the sidecar's admin port is. */
final class AdminPort {
  @Option(
      names = "--port",
      paramLabel = "PORT",
      description = "The admin port. Default: admin.port, from DRAIN_* variables or the file.")
  @Nullable Integer port;

  @Option(
      names = "--config",
      paramLabel = "FILE",
      description = "The sidecar's settings file. Default: DRAIN_CONFIG.")
  @Nullable Path config;

  AdminClient client() {
    if (port == null) {
      return new AdminClient(Settings.load(System.getenv(), config).adminPort());
    }
    if (port < 1 || port > 65535) {
      throw new UserError("--port " + port + " is not valid: expected a port from 1 to 65535");
    }
    return new AdminClient(port);
  }
}
