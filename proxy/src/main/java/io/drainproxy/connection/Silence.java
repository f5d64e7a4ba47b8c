package io.drainproxy.connection;

/** How long nothing has come from one client or gone to it. Times are nanoseconds. */
final class Silence {
  private long lastActive;
  private long movedBytes;

  Silence(long now) {
    lastActive = now;
  }

  /** Takes how many bytes have moved in all. */
  void moved(long bytes, long now) {
    if (bytes != movedBytes) {
      movedBytes = bytes;
      lastActive = now;
    }
  }

  void end(long now) {
    lastActive = now;
  }

  long length(long now) {
    return now - lastActive;
  }
}
