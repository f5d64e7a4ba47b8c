package io.drainproxy.benchmarks;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.IntStream;

/**
 * A process's user and system time. {@code /proc} has it only to 10 ms, too coarse for light load.
 */
final class CpuClock {
  private static final MethodHandle CLOCK_OF = function("clock_getcpuclockid");
  private static final MethodHandle READ = function("clock_gettime");

  private CpuClock() {}

  /** Counts every thread, also those that have ended: the compiler and the collector too. */
  static long nanos(long pid) {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment clock = arena.allocate(JAVA_INT);
      MemorySegment time = arena.allocate(JAVA_LONG, 2);
      if (call(CLOCK_OF, (int) pid, clock) != 0 || call(READ, clock.get(JAVA_INT, 0), time) != 0) {
        throw new VoidRun("process " + pid + " has ended");
      }
      return time.getAtIndex(JAVA_LONG, 0) * 1_000_000_000 + time.getAtIndex(JAVA_LONG, 1);
    }
  }

  /** The time that all cores have worked, in processes and in interrupts, to 10 ms. */
  static long machineNanos() {
    try {
      return busyNanos(Files.readAllLines(Path.of("/proc/stat")).getFirst());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Adds user, nice, system, irq and softirq, and leaves out idle, iowait and steal. */
  static long busyNanos(String statLine) {
    String[] ticks = statLine.split(" +", -1);
    return IntStream.of(1, 2, 3, 6, 7).mapToLong(i -> Long.parseLong(ticks[i])).sum() * 10_000_000;
  }

  private static int call(MethodHandle function, int id, MemorySegment result) {
    try {
      return (int) function.invokeExact(id, result);
    } catch (Throwable e) {
      throw new IllegalStateException(e);
    }
  }

  private static MethodHandle function(String name) {
    Linker linker = Linker.nativeLinker();
    return linker.downcallHandle(
        linker.defaultLookup().findOrThrow(name),
        FunctionDescriptor.of(JAVA_INT, JAVA_INT, ADDRESS));
  }
}
