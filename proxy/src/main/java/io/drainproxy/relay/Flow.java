package io.drainproxy.relay;

import io.drainproxy.transport.KernelPipe;
import io.drainproxy.transport.Link;
import io.drainproxy.wire.Conversation;
import io.drainproxy.wire.Refusal;
import io.drainproxy.wire.Side;
import io.netty.buffer.ByteBuf;
import java.io.IOException;
import java.net.ConnectException;
import org.jspecify.annotations.Nullable;

/**
 * One direction of a connection: reads a peer, and has the conversation fill the other's outbox.
 */
final class Flow {
  /** From this size on, a read suggests a large body, for which splicing is the cheaper way. */
  private static final int BULK = 16 * 1024;

  private static final int LARGEST_SPLICE = 1 << 20;

  private final Connection connection;
  private final Conversation conversation;
  private final Buffers buffers;
  private final Peer source;
  private final Peer target;
  private final Room room;

  /** Input that the conversation has left unconsumed. */
  private @Nullable ByteBuf held;

  private boolean bulk;
  private int readSize = Buffers.USUAL_READ;

  Flow(
      Connection connection, Conversation conversation, Buffers buffers, Peer source, Peer target) {
    this.connection = connection;
    this.conversation = conversation;
    this.buffers = buffers;
    this.source = source;
    this.target = target;
    this.room = new Room(buffers.rooms(source.side), source, target);
  }

  /** Backpressure: nothing is read while the last read is still waiting to go out. */
  boolean wantsInput() {
    if (conversation.state() != Conversation.State.OPEN) {
      return true; // To be thrown away.
    }
    return target.outbox.isEmpty()
        && !(held != null && source.side == Side.CLIENT && conversation.full(held.readableBytes()));
  }

  private boolean waitsForApp() {
    return source.side == Side.CLIENT && conversation.paused();
  }

  /** Reads once and passes the bytes on. Returns their count. */
  int pump() throws ConnectException {
    Link link = source.input();
    if (link == null || !wantsInput()) {
      return 0;
    }
    try {
      int count = held == null ? splice(link) : 0;
      if (count == 0) {
        count = copy(link);
      }
      if (count > 0) {
        bulk = count >= BULK;
        room.read(count, bulk, !wantsInput());
      }
      return count;
    } catch (ConnectException e) {
      throw e;
    } catch (IOException e) {
      source.failed();
      return 0;
    }
  }

  boolean bulk() {
    return bulk;
  }

  private int splice(Link link) throws IOException {
    long unseen = conversation.unseen(source.side);
    boolean endless = unseen > Integer.MAX_VALUE;
    KernelPipe pipe = unseen < BULK || (endless && !bulk) ? null : connection.takePipe();
    if (pipe == null) {
      return 0;
    }
    readSize = BULK; // Enough for the next head; what follows it may be spliced too.
    int count = 0;
    try {
      count = pipe.fill(link, (int) Math.min(unseen, LARGEST_SPLICE));
    } finally {
      if (count == 0) {
        buffers.giveBack(pipe);
      }
    }
    if (count > 0) {
      target.outbox.add(pipe);
      conversation.passed(source.side, count);
      connection.flush(target);
    }
    return count;
  }

  private int copy(Link link) throws IOException {
    ByteBuf shared = buffers.shared;
    int count = link.read(shared, buffers.readSize(readSize));
    if (count == readSize) {
      readSize = Math.min(4 * readSize, Buffers.LARGEST_READ);
    }
    if (count == Link.END) {
      ended();
      return 0;
    }
    if (held != null) {
      held.writeBytes(shared, 0, count);
      offerHeld();
    } else {
      int consumed = scan(shared, 0, count);
      if (consumed < count) {
        held = copyOf(shared, consumed, count);
      }
    }
    yieldMemory(false);
    return count;
  }

  /** Gives up the held input if memory is short; {@code stale} if it has been held for long. */
  void yieldMemory(boolean stale) {
    if (held != null && !waitsForApp() && !buffers.mayHold(held.readableBytes(), stale)) {
      conversation.release(source.side, Refusal.MEMORY);
      offerHeld();
    }
  }

  /** Lets the conversation look again at what it left, now that something has changed. */
  void offerHeld() {
    if (held == null) {
      return;
    }
    held.readerIndex(scan(held, held.readerIndex(), held.writerIndex()));
    if (!held.isReadable()) {
      release();
    } else if (held.readerIndex() > held.readableBytes()) {
      ByteBuf rest = copyOf(held, held.readerIndex(), held.writerIndex());
      release();
      held = rest;
    }
  }

  private ByteBuf copyOf(ByteBuf bytes, int from, int to) {
    return buffers.newHeld(to - from).writeBytes(bytes, from, to - from);
  }

  private int scan(ByteBuf bytes, int from, int to) {
    int consumed = conversation.read(source.side, bytes, from, to);
    connection.flush(target);
    return consumed;
  }

  private void ended() {
    if (!source.endInput()) {
      return;
    }
    if (held == null) {
      conversation.ended(source.side, buffers.shared, 0, 0);
    } else {
      conversation.ended(source.side, held, held.readerIndex(), held.writerIndex());
      connection.flush(target);
      release();
    }
  }

  void close() {
    release();
    room.close();
  }

  private void release() {
    if (held != null) {
      held.release();
      held = null;
    }
  }
}
