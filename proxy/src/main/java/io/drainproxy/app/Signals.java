package io.drainproxy.app;

import static java.lang.foreign.ValueLayout.JAVA_INT;

import java.io.IOException;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.invoke.MethodHandle;

/** {@code kill(2)}, which Java offers for only two signals. */
final class Signals {
  /** Sends nothing, but fails as a real signal would. */
  static final int PROBE = 0;

  private static final MethodHandle KILL =
      Linker.nativeLinker()
          .downcallHandle(
              Linker.nativeLinker().defaultLookup().findOrThrow("kill"),
              FunctionDescriptor.of(JAVA_INT, JAVA_INT, JAVA_INT));

  private Signals() {}

  /** Signals the process, unless it has already ended. */
  static void send(ProcessHandle process, int signal) throws IOException {
    if (process.isAlive() && kill((int) process.pid(), signal) != 0 && process.isAlive()) {
      throw new IOException(
          "not allowed to signal process " + process.pid() + ": both need the same runAsUser");
    }
  }

  private static int kill(int pid, int signal) throws IOException {
    try {
      return (int) KILL.invokeExact(pid, signal);
    } catch (Throwable e) {
      throw new IOException("cannot call kill", e);
    }
  }
}
