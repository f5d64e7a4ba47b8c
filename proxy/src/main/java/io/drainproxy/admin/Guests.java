package io.drainproxy.admin;

import io.netty.channel.Channel;
import java.net.InetAddress;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * A bounded set of connections. When it is full, the address that has the most gives one up, so a
 * flood from some callers cannot keep out another, such as a kubelet that is not recognised.
 */
final class Guests {
  static final int MOST = 96;

  /** One connection. */
  static final class Guest {
    private final Channel channel;
    private final InetAddress address;

    /** Whether its request is in, and it only waits for the answer. */
    boolean waiting;

    private Guest(Channel channel, InetAddress address) {
      this.channel = channel;
      this.address = address;
    }
  }

  private final List<Guest> guests = new ArrayList<>();

  Guest admit(Channel channel, InetAddress address) {
    Guest guest = new Guest(channel, address);
    guests.add(guest);
    channel.closeFuture().addListener(_ -> guests.remove(guest));
    if (guests.size() > MOST) {
      Guest evicted = leastDeserving();
      guests.remove(evicted);
      evicted.channel.close();
    }
    return guest;
  }

  /** Within one address, one that has sent no request goes first, and then the oldest. */
  private Guest leastDeserving() {
    Map<InetAddress, Integer> counts = new HashMap<>();
    guests.forEach(guest -> counts.merge(guest.address, 1, Integer::sum));
    Comparator<Guest> byClaim =
        Comparator.<Guest>comparingInt(guest -> -counts.getOrDefault(guest.address, 0))
            .thenComparing(guest -> guest.waiting);
    return guests.stream().min(byClaim).orElseThrow();
  }
}
