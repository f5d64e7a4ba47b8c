package io.drainproxy.connection;

import io.drainproxy.bytes.Octets;
import io.drainproxy.protocol.Sink;
import io.drainproxy.transport.Link;
import io.drainproxy.transport.Pipe;
import io.netty.buffer.ByteBuf;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * The bytes on their way to one peer: a pipe's, then a backlog's, then a run of the buffer that is
 * being scanned. The run is only borrowed, and a flush always ends it. Usually it is all there is,
 * and goes out in one write with no copy.
 */
final class Outbox implements Sink {
  private final Buffers buffers;
  private @Nullable Pipe pipe;
  private @Nullable ByteBuf backlog;
  private @Nullable ByteBuf run;
  private int piped;
  private int runFrom;
  private int runTo;
  private long total;

  Outbox(Buffers buffers) {
    this.buffers = buffers;
  }

  /** Returns how many bytes have ever been put in. */
  long total() {
    return total;
  }

  /** Returns how much memory it takes up between flushes. */
  long size() {
    return (pipe == null ? 0L : piped) + (backlog == null ? 0 : backlog.capacity());
  }

  boolean isEmpty() {
    return run == null && backlog == null && pipe == null;
  }

  @Override
  @SuppressWarnings("ReferenceEquality") // ByteBuf.equals compares contents.
  public void forward(Octets view, int from, int to) {
    ByteBuf bytes = view.buffer();
    if (run != bytes || runTo != from) {
      keepRun();
      run = bytes;
      runFrom = from;
    }
    runTo = to;
    total += to - from;
  }

  @Override
  public void inject(byte[] bytes) {
    if (bytes.length > 0) {
      keepRun();
      backlog(bytes.length).writeBytes(bytes);
      total += bytes.length;
    }
  }

  /** Takes over a pipe's bytes. The outbox must be empty. */
  void add(Pipe filled, int count) {
    total += count;
    pipe = filled;
    piped = count;
  }

  /** Writes what the link takes and keeps the rest, also on a failure. Returns the count. */
  int flush(Link link) throws IOException {
    try {
      int count = 0;
      if (pipe != null) {
        count = pipe.drain(link);
        if (!pipe.isEmpty()) {
          return count;
        }
        dropPipe();
      }
      if (backlog != null) {
        keepRun();
        return count + flushBacklog(backlog, link);
      }
      if (run != null) {
        int written = link.write(run, runFrom, runTo);
        runFrom += written;
        count += written;
      }
      return count;
    } finally {
      keepRun();
    }
  }

  private int flushBacklog(ByteBuf bytes, Link link) throws IOException {
    int written = link.write(bytes, bytes.readerIndex(), bytes.writerIndex());
    if (!bytes.skipBytes(written).isReadable()) {
      dropBacklog();
    }
    return written;
  }

  void clear() {
    run = null;
    dropBacklog();
    dropPipe();
  }

  private void keepRun() {
    if (run != null && runFrom < runTo) {
      backlog(runTo - runFrom).writeBytes(run, runFrom, runTo - runFrom);
    }
    run = null;
  }

  private ByteBuf backlog(int size) {
    if (backlog == null) {
      backlog = buffers.newBacklog(size);
    }
    return backlog.discardSomeReadBytes();
  }

  private void dropBacklog() {
    if (backlog != null) {
      backlog.release();
      backlog = null;
    }
  }

  private void dropPipe() {
    if (pipe != null) {
      buffers.giveBack(pipe);
      pipe = null;
    }
  }
}
