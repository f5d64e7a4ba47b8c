package io.drainproxy.relay;

import io.drainproxy.transport.KernelPipe;
import io.drainproxy.transport.Transport;
import io.drainproxy.wire.Side;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.UnpooledByteBufAllocator;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The relay's memory. Every read goes into one shared buffer and is written out at once, so a
 * connection owns a buffer only while a peer is slow. What slow peers can pin in all is bounded.
 */
final class Buffers {
  static final int USUAL_READ = 64 * 1024;
  static final int LARGEST_READ = 256 * 1024;

  private static final int MOST_PIPES = 32;

  private static final Logger LOG = LoggerFactory.getLogger(Buffers.class);
  private static final int SMALLEST_READ = 2048;
  private static final long BUDGET = 8 << 20;

  /** Past this, even a head that has only just begun to arrive is refused. */
  private static final long MOST_HELD = 3 * BUDGET;

  final ByteBuf shared = new UnpooledByteBufAllocator(true, true).directBuffer(LARGEST_READ);

  private final UnpooledByteBufAllocator backlogs = new UnpooledByteBufAllocator(true);
  private final UnpooledByteBufAllocator held = new UnpooledByteBufAllocator(true);
  private final Deque<KernelPipe> idlePipes = new ArrayDeque<>();
  private final Rooms uploads = new Rooms();
  private final Rooms downloads = new Rooms();
  private final Transport transport;
  private int pipes;

  Buffers(Transport transport) {
    this.transport = transport;
  }

  /** Returns how much to read: any read may have to be kept, so they shrink as memory fills. */
  int readSize(int wanted) {
    long room = BUDGET - backlogs.metric().usedDirectMemory() - held.metric().usedDirectMemory();
    return Math.clamp(room / 16, SMALLEST_READ, wanted);
  }

  /** Returns a buffer for output that its peer is not yet taking. */
  ByteBuf newBacklog(int size) {
    return backlogs.directBuffer(size);
  }

  /** Returns a buffer for input that cannot be forwarded yet. */
  ByteBuf newHeld(int size) {
    return held.directBuffer(size);
  }

  /** Whether one connection may go on holding this much input. The stale ones yield first. */
  boolean mayHold(int size, boolean stale) {
    return size <= SMALLEST_READ
        || held.metric().usedDirectMemory() <= (stale ? BUDGET : MOST_HELD);
  }

  Rooms rooms(Side source) {
    return source == Side.CLIENT ? uploads : downloads;
  }

  /** Returns an empty pipe, or null if there is none to be had and bytes must be copied. */
  @Nullable KernelPipe takePipe() {
    if (!idlePipes.isEmpty() || pipes == MOST_PIPES) {
      return idlePipes.pollFirst();
    }
    try {
      KernelPipe pipe = transport.newPipe();
      pipes += pipe == null ? 0 : 1;
      return pipe;
    } catch (IOException e) {
      LOG.debug("cannot make a pipe", e);
      return null;
    }
  }

  void giveBack(KernelPipe pipe) {
    if (pipe.isEmpty()) {
      idlePipes.addFirst(pipe);
    } else {
      discard(pipe);
    }
  }

  void closeIdlePipes() {
    while (!idlePipes.isEmpty()) {
      discard(idlePipes.removeFirst());
    }
  }

  boolean hasPipes() {
    return pipes > 0;
  }

  private void discard(KernelPipe pipe) {
    pipes--;
    try {
      pipe.close();
    } catch (IOException e) {
      LOG.debug("cannot close a pipe", e);
    }
  }
}
