package io.drainproxy.tools;

import io.drainproxy.config.Settings;
import io.drainproxy.redirect.Installer;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** {@code redirect} with options or {@code --help}. Without any, {@code Main} runs it directly. */
@Command(
    name = "redirect",
    description = {
      "Send this pod's traffic for the app's ports to the sidecar.",
      "Installs nftables rules in the current network namespace, for the sidecar's DRAIN_*"
          + " settings, and exits. Meant for an init container; needs NET_ADMIN.",
      "If the rules cannot be installed, it says why and exits with 0, unless client-address is set."
    })
final class RedirectCommand implements Runnable {
  @Option(names = "--config", paramLabel = "FILE", description = "The sidecar's settings file.")
  @Nullable Path config;

  @Override
  public void run() {
    System.out.println(Installer.install(Settings.load(System.getenv(), config)));
  }
}
