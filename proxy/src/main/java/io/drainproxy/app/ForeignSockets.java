package io.drainproxy.app;

import java.io.IOException;
import java.net.InetAddress;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;

/**
 * Finds the sockets on the app's ports whose other end is not the proxy.
 *
 * <p>Each socket that the proxy has dialled accounts for one of the app's. The app's peer address
 * is the dial's own, or that of the client for whom it is an alias. The peer's port is the dial's
 * own, unless the alias's translation found that taken; then the bytes that each end has counted
 * tell.
 */
final class ForeignSockets {
  private static final int ANY = -1;

  /**
   * A scan is not of one instant. It may see only one end of a connection that opens during it, and
   * the next only one end of the same connection as it closes. One that three scans see was open
   * throughout the second.
   */
  private static final int SCANS_TO_CONFIRM = 3;

  /** What is compared, from the surest to the least sure. The peer's address always is. */
  private enum Likeness {
    PORT_AND_BYTES(true, true),
    BYTES(false, true),
    PORT(true, false),
    ADDRESS_ALONE(false, false);

    final boolean port;
    final boolean bytes;

    Likeness(boolean port, boolean bytes) {
      this.port = port;
      this.bytes = bytes;
    }
  }

  /** A connection as the app sees it. */
  private record Key(InetAddress peer, int peerPort, long received, long written) {
    Key under(Likeness likeness) {
      return new Key(
          peer,
          likeness.port ? peerPort : ANY,
          likeness.bytes ? received : ANY,
          likeness.bytes ? written : ANY);
    }
  }

  /** Lists the pod's sockets, though not as they were at one instant. */
  interface Table {
    void read(Consumer<TcpSocket> each) throws IOException;
  }

  private final long proxyPid;
  private final Table table;
  private final Set<Integer> appPorts;
  private final UnaryOperator<InetAddress> shownAs;

  /** The dials that the last scan had not paired when it came to each likeness. */
  private final Map<Likeness, Set<Long>> unpaired = new EnumMap<>(Likeness.class);

  private Set<Long> knownForeign = Set.of();
  private Set<Long> relayed = Set.of();

  /** {@code shownAs} gives the address that the app sees when the proxy dials from another. */
  ForeignSockets(
      long proxyPid, Set<Integer> appPorts, UnaryOperator<InetAddress> shownAs, Table table) {
    this.proxyPid = proxyPid;
    this.appPorts = appPorts;
    this.shownAs = shownAs;
    this.table = table;
  }

  /** Blocks. */
  List<TcpSocket> find() throws IOException {
    Map<Long, TcpSocket> found = byCookie(scan());
    for (int scans = 1; scans < SCANS_TO_CONFIRM && !found.keySet().equals(knownForeign); scans++) {
      Map<Long, TcpSocket> again = byCookie(scan());
      // A change stands only if every scan shows it.
      found.keySet().removeIf(each -> !knownForeign.contains(each) && !again.containsKey(each));
      again.keySet().removeIf(each -> !knownForeign.contains(each) && !found.containsKey(each));
      found.putAll(again);
    }
    knownForeign = Set.copyOf(found.keySet());
    return List.copyOf(found.values());
  }

  private static Map<Long, TcpSocket> byCookie(List<TcpSocket> sockets) {
    Map<Long, TcpSocket> all = new LinkedHashMap<>();
    sockets.forEach(socket -> all.put(socket.cookie(), socket));
    return all;
  }

  private List<TcpSocket> scan() throws IOException {
    Set<Long> held = ProcessSockets.inodes(proxyPid);
    List<TcpSocket> accepted = new ArrayList<>();
    List<TcpSocket> dialled = new ArrayList<>();
    table.read(
        socket -> {
          if (appPorts.contains(socket.localPort())) {
            accepted.add(socket);
          } else if (appPorts.contains(socket.peerPort())
              && (socket.inode() == 0 || held.contains(socket.inode()))) {
            // One that is closed may have been the proxy's, and awaits nothing.
            dialled.add(socket);
          }
        });
    Set<Long> all = cookies(accepted);
    for (Likeness likeness : Likeness.values()) {
      removePairs(accepted, dialled, likeness);
    }
    // A dial that the proxy has closed leaves the table, though the app may keep its end for long.
    accepted.removeIf(it -> it.state() != TcpSocket.State.OPEN && relayed.contains(it.cookie()));
    all.removeAll(cookies(accepted));
    relayed = all;
    return accepted;
  }

  private void removePairs(List<TcpSocket> accepted, List<TcpSocket> dialled, Likeness likeness) {
    // A dial that is unpaired only once has merely lost its other end during the scan.
    Set<Long> unpairedBefore = unpaired.getOrDefault(likeness, Set.of());
    unpaired.put(likeness, likeness.port ? Set.of() : cookies(dialled));
    Predicate<TcpSocket> eligible =
        dial ->
            likeness.port || (mayHaveAnotherPort(dial) && unpairedBefore.contains(dial.cookie()));
    Map<Key, Integer> offered = new HashMap<>();
    dialled.stream()
        .filter(eligible)
        .forEach(dial -> offered.merge(keyOfDial(dial).under(likeness), 1, Integer::sum));
    Map<Key, Integer> taken = new HashMap<>();
    accepted.removeIf(
        socket -> {
          Key key = keyOfAccepted(socket).under(likeness);
          boolean paired = takeOne(offered, key);
          if (paired) {
            taken.merge(key, 1, Integer::sum);
          }
          return paired;
        });
    dialled.removeIf(
        dial -> eligible.test(dial) && takeOne(taken, keyOfDial(dial).under(likeness)));
  }

  /** The app's end of a dial that is silent or closing may be missing from the table. */
  private boolean mayHaveAnotherPort(TcpSocket dial) {
    Key key = keyOfDial(dial);
    return !shownAs.apply(dial.local()).equals(dial.local())
        && dial.inode() != 0
        && dial.state() == TcpSocket.State.OPEN
        && key.received() + key.written() > 0;
  }

  private Key keyOfDial(TcpSocket dial) {
    long written = dial.out().bytes() - 1; // A dialling socket counts its SYN.
    return new Key(shownAs.apply(dial.local()), dial.localPort(), written, dial.in().bytes());
  }

  private static Key keyOfAccepted(TcpSocket socket) {
    return new Key(socket.peer(), socket.peerPort(), socket.in().bytes(), socket.out().bytes());
  }

  private static boolean takeOne(Map<Key, Integer> counts, Key key) {
    int count = counts.getOrDefault(key, 0);
    if (count > 0) {
      counts.put(key, count - 1);
    }
    return count > 0;
  }

  private static Set<Long> cookies(List<TcpSocket> sockets) {
    return sockets.stream().map(TcpSocket::cookie).collect(Collectors.toCollection(HashSet::new));
  }
}
