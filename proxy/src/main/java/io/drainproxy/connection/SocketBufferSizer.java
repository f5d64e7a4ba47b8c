package io.drainproxy.connection;

import io.drainproxy.protocol.Side;
import io.drainproxy.transport.Link;

/**
 * The size of the kernel's buffers on one flow: the source's input and the target's unsent output.
 * Large bodies move best through large ones, but a stalled transfer fills both, and that counts
 * against the container's memory. So unless memory is plentiful, they grow only for a flow whose
 * target is seen to take what it is sent, and only as far as the {@link GrowthAllowance} goes. They
 * never shrink.
 *
 * <p>Sizes are in the unit of {@link Link#limitInput}: an input buffer holds up to twice as much.
 */
final class SocketBufferSizer {
  private static final int USUAL = Link.USUAL_BUFFER;
  private static final int LARGEST = 1 << 20;
  private static final int STEP = 4;

  /** More than the kernel of a peer that reads nothing takes, with default settings. */
  private static final int SURELY_READ = 256 * 1024;

  private final GrowthAllowance allowance;
  private final Peer source;
  private final Peer target;

  /** Sets the output's limit, and the least input. */
  private int size = USUAL;

  /** What the input buffer is capped at or, while the kernel tunes it, may next grow to. */
  private int input = USUAL;

  private boolean tunedByKernel = true;
  private boolean reviewed;

  /** Whether the target has taken more than its kernel alone would. */
  private boolean proven;

  private long firstCost = cost(input, size);
  private long taken;
  private long sinceReview;
  private long sinceStep;

  SocketBufferSizer(GrowthAllowance allowance, Peer source, Peer target) {
    this.allowance = allowance;
    this.source = source;
    this.target = target;
  }

  /** Keeps a new flow to this size. A socket that began with a larger input buffer keeps that. */
  void start(int firstSize) {
    Link from = source.link();
    if (firstSize == USUAL || from == null) {
      return;
    }
    int present = from.inputBuffer();
    size = firstSize;
    input = present == 0 ? USUAL : Math.clamp(present, size, USUAL);
    firstCost = cost(input, size);
    tunedByKernel = false;
    from.limitInput(input);
    limitOutput();
  }

  /** Returns the most to read at once: what does not fit the output would have to be kept. */
  int largestRead() {
    return size < USUAL ? size : Integer.MAX_VALUE;
  }

  /** Returns what the input buffer can come to hold while it is not read. */
  long fullInput() {
    return 2L * input;
  }

  int outputLimit() {
    return outputLimit(size);
  }

  /** Notes a read: whether it was a {@code bulk} one, and whether reading has now stopped. */
  void read(int count, boolean bulk, boolean stopped) {
    // A flow that began small may be held to one packet at a time by its own window.
    boolean large = bulk || size < USUAL || count >= size / 2;
    // Small reads can pile up too, so they count until the first review has set the limits.
    sinceReview += large || !reviewed ? count : 0;
    sinceStep += large ? count : 0;
    if (sinceStep > SURELY_READ + (long) STEP * size) {
      sinceStep = 0;
      proven = true;
      review(true);
    } else if (reviewDue(stopped)) {
      review(large && !reviewed && allowance.plentiful());
    }
  }

  /** A buffer that the kernel tunes grows as it is read, and is about to fill if reading stops. */
  private boolean reviewDue(boolean stopped) {
    if (!reviewed) {
      return sinceReview >= (stopped ? input / 2 : input);
    }
    return tunedByKernel && sinceReview >= (stopped ? 1 : input);
  }

  private void review(boolean grow) {
    Link from = source.link();
    if (from == null) {
      return;
    }
    long most = firstCost + (proven || allowance.plentiful() ? allowance.offer(taken) : taken);
    int larger = grow ? largestWithin(most) : size;
    if (larger > size || !reviewed) {
      size = larger;
      limitOutput();
    }
    sizeInput(from, most, grow);
    long extra = cost(input, size) - firstCost;
    allowance.take(extra - taken);
    taken = extra;
    reviewed = true;
    sinceReview = 0;
  }

  private int largestWithin(long most) {
    int next = allowance.plentiful() ? LARGEST : Math.min(STEP * size, LARGEST);
    while (next > size && cost(Math.max(input, leastInput(next)), next) > most) {
      next /= 2;
    }
    return next;
  }

  /** A client may be far away, so its input is left to the kernel while there is room to double. */
  private void sizeInput(Link from, long most, boolean grow) {
    int present = Math.max(leastInput(size), tunedByKernel ? from.inputBuffer() : input);
    boolean mayTune = source.side == Side.CLIENT && (tunedByKernel || grow);
    if (mayTune && cost(2L * present, size) <= most) {
      if (!tunedByKernel || !reviewed) {
        from.freeInput(present);
      }
      tunedByKernel = true;
      input = 2 * present;
    } else if (tunedByKernel || present > input) {
      // What the kernel has added past the allowance is taken back, though that may drop packets.
      long affordable = (most - outputLimit()) / 2;
      input = Math.max(leastInput(size), (int) Math.min(present, affordable));
      tunedByKernel = false;
      from.limitInput(input);
    }
  }

  /** Over loopback the kernel sees no need for a large input, though it saves many steps. */
  private int leastInput(int forSize) {
    return source.side == Side.APP ? forSize : Math.min(forSize, USUAL);
  }

  private void limitOutput() {
    Link to = target.link();
    if (to != null) {
      to.limitOutput(outputLimit());
    }
  }

  private static int outputLimit(int size) {
    return size < USUAL ? size : Math.min(2 * size, LARGEST);
  }

  private static long cost(long input, int size) {
    return 2 * input + outputLimit(size);
  }

  void close() {
    allowance.take(-taken);
    taken = 0;
  }
}
