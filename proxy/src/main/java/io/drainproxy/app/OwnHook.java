package io.drainproxy.app;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * Sees the sidecar's exec hook while its JVM is still starting. On a busy node that takes seconds,
 * in which the app's hook alone would pass for a restart of the app.
 */
final class OwnHook {
  private static final String COMMAND_LINE = "(?s).*/drain-proxy(\\.jar)? drain";

  private OwnHook() {}

  static boolean isRunning() {
    return ProcessHandle.allProcesses()
        .filter(process -> process.info().commandLine().orElse("").matches(COMMAND_LINE))
        .anyMatch(OwnHook::sharesTheNetwork);
  }

  private static boolean sharesTheNetwork(ProcessHandle process) {
    try {
      return Files.readSymbolicLink(Path.of("/proc/" + process.pid() + "/ns/net"))
          .equals(Files.readSymbolicLink(Path.of("/proc/self/ns/net")));
    } catch (IOException e) {
      return false; // It has exited, or is another user's.
    }
  }
}
