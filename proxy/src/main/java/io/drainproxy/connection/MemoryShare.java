package io.drainproxy.connection;

/** What one connection holds beyond what an idle one does, as the {@link MemoryGuard} knows it. */
final class MemoryShare {
  private final MemoryGuard guard;
  private long buffered;
  private long heap;

  MemoryShare(MemoryGuard guard) {
    this.guard = guard;
  }

  /** Returns its bytes in buffers of any kind. */
  long buffered() {
    return buffered;
  }

  long heap() {
    return heap;
  }

  /** States the most that the connection can be holding, which takes no system call. */
  void state(Connection connection) {
    TlsSteps tls = connection.tls;
    long inFlows = connection.requests.buffered() + connection.responses.buffered();
    long exchanges = (long) connection.account.inFlight() * MemoryBudget.EXCHANGE_HEAP;
    set(
        inFlows + (tls == null ? 0 : tls.buffered()),
        exchanges + connection.conversation.protocol().heapBytes());
  }

  /** Asks the kernel how much of what was written it still holds. */
  void measure(Connection connection) {
    connection.requests.measure();
    connection.responses.measure();
    state(connection);
  }

  void release() {
    set(0, 0);
  }

  private void set(long nowBuffered, long nowInHeap) {
    guard.add(nowBuffered - buffered, nowInHeap - heap);
    buffered = nowBuffered;
    heap = nowInHeap;
  }
}
