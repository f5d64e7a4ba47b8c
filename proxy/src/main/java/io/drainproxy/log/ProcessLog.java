package io.drainproxy.log;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * The sidecar's standard output and termination message. No thread that writes to them ever waits,
 * whatever becomes of their reader. Safe for any thread.
 */
public final class ProcessLog {
  private static final Duration LONGEST_FLUSH = Duration.ofSeconds(1);
  private static final LineQueue OUTPUT =
      new LineQueue("log", new FileOutputStream(FileDescriptor.out)::write);

  /** Has a thread of its own, so that a blocked standard output cannot hold it up. */
  private static volatile @Nullable LineQueue terminationMessages;

  /** Collects what is printed into whole lines. The stream around it does the locking. */
  private static final class Lines extends ByteArrayOutputStream {
    @Override
    public void flush() {
      if (count > 0 && buf[count - 1] == '\n') {
        OUTPUT.add(toByteArray());
        reset();
      }
    }
  }

  private ProcessLog() {}

  /** Takes over {@link System#out}, and so the loggers. Call it before the first logger is made. */
  public static void install() {
    System.setOut(new PrintStream(new Lines(), true, UTF_8));
    System.setProperty("slf4j.provider", FaultAwareLoggers.class.getName());
    System.setProperty("slf4j.internal.verbosity", "WARN");
  }

  /** Has reports written to this file too, if it exists by then. */
  public static void useTerminationLog(Optional<Path> file) {
    terminationMessages =
        file.map(path -> new LineQueue("termination-log", line -> replace(path, line)))
            .orElse(null);
  }

  /**
   * Logs a drain's report ahead of any backlog, and leaves its short form as the termination
   * message.
   */
  public static void report(String json, String message) {
    LineQueue messages = terminationMessages;
    if (messages != null) {
      messages.addEssential(bytesOf(message));
    }
    essential(json);
  }

  /** The same for a command that is about to exit, and so may wait. */
  public static void writeTerminationMessage(Path file, String line) {
    replace(file, bytesOf(line));
  }

  /** Returns how many lines never reached standard output. */
  public static long droppedLines() {
    return OUTPUT.dropped();
  }

  static void essential(String line) {
    OUTPUT.addEssential(bytesOf(line));
  }

  /** Gives what is queued a moment to be written. */
  static void flush() throws InterruptedException {
    long deadline = System.nanoTime() + LONGEST_FLUSH.toNanos();
    LineQueue messages = terminationMessages;
    if (messages != null) {
      messages.awaitWritten(deadline);
    }
    OUTPUT.awaitWritten(deadline);
  }

  private static void replace(Path file, byte[] line) {
    try {
      if (Files.exists(file)) {
        Files.write(file, line);
      }
    } catch (IOException e) {
      LoggerFactory.getLogger(ProcessLog.class)
          .warn("cannot write the report to {}: {}", file, e.toString());
    }
  }

  private static byte[] bytesOf(String line) {
    return (line + "\n").getBytes(UTF_8);
  }
}
