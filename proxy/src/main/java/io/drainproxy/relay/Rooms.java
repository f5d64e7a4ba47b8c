package io.drainproxy.relay;

import java.util.ArrayList;
import java.util.List;

/** The few flows of one direction that may have roomy socket buffers. */
final class Rooms {
  private static final int PLACES = 16;

  private final List<Room> holders = new ArrayList<>();

  /** Gives the flow a free place, or that of an idle holder. Returns whether there was one. */
  boolean admit(Room room, long now) {
    if (holders.size() < PLACES) {
      return holders.add(room);
    }
    for (int place = 0; place < PLACES; place++) {
      if (holders.get(place).lapse(now)) {
        holders.set(place, room);
        return true;
      }
    }
    return false;
  }

  void leave(Room room) {
    holders.remove(room);
  }
}
