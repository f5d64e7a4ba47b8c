package io.drainproxy.app;

import io.drainproxy.drain.Activity;
import io.drainproxy.drain.DrainedApp.Bypass;
import io.netty.util.NetUtil;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Follows the connections that bypass the proxy through one drain. Times are milliseconds. */
final class BypassTracker {
  /** A probe has a connection of its own, which the kubelet by default gives up after this. */
  private static final long PROBE_TIMEOUT = 1000;

  private final Collection<InetAddress> node;
  private final Consumer<InetAddress> arrived;
  private Map<Long, SocketActivity> activities = Map.of();

  /** The connections of the last look, whether open or just closed. Null before the first. */
  private @Nullable Set<Long> known;

  /** Takes the addresses that the kubelet may call from, and who is to hear of new clients. */
  BypassTracker(Collection<InetAddress> node, Consumer<InetAddress> arrived) {
    this.node = node;
    this.arrived = arrived;
  }

  /**
   * Takes the open connections and those that have just closed. Returns the longest silent first.
   */
  List<Bypass> see(List<TcpSocket> foreign, List<SocketTable.Closed> closed, long now) {
    Map<Long, InetAddress> clients = new HashMap<>();
    closed.forEach(socket -> clients.put(socket.cookie(), socket.peer()));
    Map<Long, SocketActivity> open = new HashMap<>();
    List<Bypass> used = new ArrayList<>();
    for (TcpSocket socket : foreign) {
      clients.put(socket.cookie(), socket.peer());
      SocketActivity earlier = activities.get(socket.cookie());
      SocketActivity activity = earlier == null ? new SocketActivity(socket, now) : earlier;
      open.put(socket.cookie(), activity);
      boolean mayBeProbe = node.contains(socket.peer()) && activity.knownAge(now) < PROBE_TIMEOUT;
      activity.see(socket).filter(_ -> !mayBeProbe).ifPresent(it -> used.add(describe(socket, it)));
    }
    activities = open;
    noteArrivals(clients);
    used.sort(Comparator.comparing((Bypass each) -> each.activity().silence()).reversed());
    return List.copyOf(used);
  }

  /** The node and the pod itself call whether or not routing still leads here. */
  private void noteArrivals(Map<Long, InetAddress> clients) {
    Set<Long> before = known;
    known = clients.keySet();
    if (before != null) {
      clients.forEach(
          (cookie, client) -> {
            if (!before.contains(cookie)
                && !node.contains(client)
                && !PodAddresses.contains(client)) {
              arrived.accept(client);
            }
          });
    }
  }

  private static Bypass describe(TcpSocket socket, Activity activity) {
    return new Bypass(
        socket.localPort(),
        NetUtil.toSocketAddressString(new InetSocketAddress(socket.peer(), socket.peerPort())),
        activity);
  }
}
