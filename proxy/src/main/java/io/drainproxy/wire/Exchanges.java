package io.drainproxy.wire;

import org.jspecify.annotations.Nullable;

/** The requests on one connection that await a response, oldest first. */
final class Exchanges {
  private @Nullable Exchange first;
  private @Nullable Exchange last;
  private @Nullable Exchange spare;
  private int size;

  int size() {
    return size;
  }

  @Nullable Exchange first() {
    return first;
  }

  /** Whether the newest request may yet switch the connection's protocol. */
  boolean maySwitch() {
    return last != null && last.maySwitch;
  }

  /** Appends an exchange, for the caller to begin. */
  Exchange add() {
    Exchange added = spare == null ? new Exchange() : spare;
    spare = null;
    if (last == null) {
      first = added;
    } else {
      last.next = added;
    }
    last = added;
    size++;
    return added;
  }

  void removeFirst() {
    spare = first;
    first = first == null ? null : first.next;
    if (--size == 0) {
      last = null;
    }
  }

  void removeLast() {
    if (size == 1) {
      removeFirst();
      return;
    }
    for (Exchange before = first; before != null; before = before.next) {
      if (before.next == last) {
        before.next = null;
        last = before;
        size--;
      }
    }
  }
}
