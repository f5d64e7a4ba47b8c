package io.drainproxy.connection;

/** What one connection holds beyond what an idle one does, as the {@link MemoryGuard} knows it. */
final class MemoryShare {
  private final MemoryGuard guard;
  private final Flow requests;
  private final Flow responses;
  private long inTls;
  private long buffered;
  private long heap;

  MemoryShare(MemoryGuard guard, Flow requests, Flow responses) {
    this.guard = guard;
    this.requests = requests;
    this.responses = responses;
  }

  /** Returns its bytes in buffers of any kind. */
  long buffered() {
    return buffered;
  }

  long heap() {
    return heap;
  }

  /** States the most that the connection can be holding, which takes no system call. */
  void state(long bytesInTls, int exchanges, int protocolsHeap) {
    inTls = bytesInTls;
    set(inFlows() + inTls, (long) exchanges * MemoryBudget.EXCHANGE_HEAP + protocolsHeap);
  }

  /** Asks the kernel how much of what was written it still holds. */
  void measure() {
    requests.measure();
    responses.measure();
    set(inFlows() + inTls, heap);
  }

  private long inFlows() {
    return requests.buffered() + responses.buffered();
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
