package io.drainproxy.wire;

import java.util.Arrays;
import java.util.function.IntPredicate;
import java.util.function.LongConsumer;

/**
 * The open streams of one HTTP/2 connection, sorted by id. A stream is in flight until the app has
 * ended its side, and open until both peers have.
 */
final class Streams {
  /** Servers allow a few hundred at once, and refuse the rest with a reset. */
  static final int MOST = 8192;

  private static final int FEW = 8;
  private static final int OWN_ROOM = 128;
  private static final int CLIENT_ENDED = 1;
  private static final int APP_ENDED = 2;
  private static final int STATE_BITS = 2;

  private final LongConsumer answered;
  private final IntPredicate borrow;

  /** Each is a stream's id, followed by the two bits that say which sides have ended. */
  private long[] entries = new long[FEW];

  private long[] since = new long[FEW];
  private int size;
  private int inFlight;

  /**
   * Tells {@code answered} the start time of each stream that the app ends, and asks {@code borrow}
   * for room beyond what every connection has.
   */
  Streams(LongConsumer answered, IntPredicate borrow) {
    this.answered = answered;
    this.borrow = borrow;
  }

  int size() {
    return size;
  }

  int inFlight() {
    return inFlight;
  }

  /** Returns false if the stream is one too many to keep track of. */
  boolean open(int id, long now) {
    if (size == MOST || (size == entries.length && !resize(2 * size))) {
      return false;
    }
    int at = firstFrom(id);
    if (at < size && idAt(at) == id) {
      return true;
    }
    move(at, at + 1);
    entries[at] = (long) id << STATE_BITS;
    since[at] = now;
    size++;
    inFlight++;
    return true;
  }

  void end(int id, Side side) {
    int at = indexOf(id);
    if (at < 0) {
      return;
    }
    if (side == Side.APP && inFlightAt(at)) {
      inFlight--;
      if (id % 2 == 1) {
        answered.accept(since[at]);
      }
    }
    entries[at] |= side == Side.APP ? APP_ENDED : CLIENT_ENDED;
    if ((entries[at] & CLIENT_ENDED) != 0 && !inFlightAt(at)) {
      remove(at);
    }
  }

  void reset(int id) {
    int at = indexOf(id);
    if (at >= 0) {
      remove(at);
    }
  }

  /** Forgets the streams above {@code last} that one side opened: they will get no answer. */
  void dropAbove(int last, Side opener) {
    for (int at = size - 1; at >= 0 && idAt(at) > last; at--) {
      if ((idAt(at) % 2 == 1) == (opener == Side.CLIENT)) {
        remove(at);
      }
    }
  }

  /** Gives the start time of each stream in flight. */
  void forEachInFlight(LongConsumer action) {
    for (int at = 0; at < size; at++) {
      if (inFlightAt(at)) {
        action.accept(since[at]);
      }
    }
  }

  private void remove(int at) {
    if (inFlightAt(at)) {
      inFlight--;
    }
    move(at + 1, at);
    size--;
    if (entries.length > OWN_ROOM && size < entries.length / 4) {
      resize(entries.length / 2);
    }
  }

  private void move(int from, int to) {
    System.arraycopy(entries, from, entries, to, size - from);
    System.arraycopy(since, from, since, to, size - from);
  }

  private boolean resize(int capacity) {
    if (!borrow.test(Math.max(capacity, OWN_ROOM) - Math.max(entries.length, OWN_ROOM))) {
      return false;
    }
    entries = Arrays.copyOf(entries, capacity);
    since = Arrays.copyOf(since, capacity);
    return true;
  }

  private int indexOf(int id) {
    int at = firstFrom(id);
    return at < size && idAt(at) == id ? at : -1;
  }

  /** Returns the index of the first stream whose id is at least this one. */
  private int firstFrom(int id) {
    int found = Arrays.binarySearch(entries, 0, size, (long) id << STATE_BITS);
    return found >= 0 ? found : -found - 1;
  }

  private int idAt(int at) {
    return (int) (entries[at] >> STATE_BITS);
  }

  private boolean inFlightAt(int at) {
    return (entries[at] & APP_ENDED) == 0;
  }
}
