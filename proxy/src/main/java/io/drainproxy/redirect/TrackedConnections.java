package io.drainproxy.redirect;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * The kernel's count of the connections that it tracks in this network namespace. It can redirect
 * none without tracking it. Asking an untracked socket where it was dialled ends in an exception,
 * which costs a third of a connection; reading the count takes one system call.
 */
final class TrackedConnections {
  static final Path KERNELS_COUNT = Path.of("/proc/sys/net/netfilter/nf_conntrack_count");

  private final ByteBuffer firstDigit = ByteBuffer.allocateDirect(1);

  /** Stays open for the life of the process. Null if the count is hidden, or there is none. */
  private final @Nullable FileChannel count;

  TrackedConnections(Path file) {
    count = open(file);
  }

  private static @Nullable FileChannel open(Path file) {
    try {
      return FileChannel.open(file);
    } catch (IOException e) {
      return null;
    }
  }

  /** Whether the kernel says, at this moment, that it tracks nothing. */
  boolean none() {
    try {
      return count != null && count.read(firstDigit.clear(), 0) == 1 && firstDigit.get(0) == '0';
    } catch (IOException e) {
      return false;
    }
  }
}
