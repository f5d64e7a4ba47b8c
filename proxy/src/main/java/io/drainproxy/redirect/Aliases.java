package io.drainproxy.redirect;

import io.drainproxy.transport.SourcePorts;
import java.io.IOException;
import java.net.InetAddress;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.SequencedMap;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * The addresses from which the proxy dials the app, each of which the rules swap for one client's.
 * A client keeps its alias, so that the app's kernel sees each of its ports go on in order. Use it
 * from one thread, but for {@link #shownAs}.
 */
final class Aliases {
  /** So many are kept without a connection. */
  private static final int KEPT = 1024;

  private static final long FRESH = Message.LIFE.toNanos() / 2;

  /** Linux gives up on a dial after this. */
  private static final long LONGEST_DIAL = Duration.ofSeconds(130).toNanos();

  /** One client's. */
  final class Alias {
    final InetAddress address;
    final SourcePorts ports;
    private final InetAddress client;
    private long toldAt;
    private long dialledAt;
    private int unansweredDials;

    private Alias(InetAddress client, InetAddress address, long now) {
      this.client = client;
      this.address = address;
      Set<Integer> older = untracked.getOrDefault(client, Set.of());
      this.ports = new SourcePorts(port -> podPorts.contains(port) || older.contains(port));
      this.toldAt = now - FRESH;
    }

    /** Call it before a dial. Each call needs one of {@link #dialEnded}. */
    void dialling(long now) throws IOException {
      if (!tell(now)) {
        throw new IOException("the redirect's rules have gone");
      }
      dialledAt = now;
      unansweredDials++;
      pending.add(this);
    }

    void dialEnded() {
      unansweredDials--;
    }

    private boolean tell(long now) {
      if (now - toldAt >= FRESH && messenger.send(Message.ALIAS, Family.keyOf(address), client)) {
        toldAt = now;
      }
      return now - toldAt < FRESH;
    }
  }

  private final Messenger messenger;
  private final Set<Integer> podPorts;
  private final SequencedMap<InetAddress, Alias> byClient = new LinkedHashMap<>(16, 0.75f, true);
  private final Map<InetAddress, InetAddress> clients = new ConcurrentHashMap<>();
  private final Map<InetAddress, Set<Integer>> untracked = new HashMap<>();
  private final Set<Alias> pending = new HashSet<>();

  /** It starts by the clock, away from the connections that an earlier sidecar has left tracked. */
  private int latest = Math.floorMod(System.nanoTime() / 1000, Family.ALIASES);

  /** Takes the ports that the app or the proxy listens on, which no dial may occupy. */
  Aliases(Messenger messenger, Set<Integer> podPorts) {
    this.messenger = messenger;
    this.podPorts = podPorts;
  }

  /** Takes a connection that may be older than the rules. A dial from its port would reset it. */
  void spare(InetAddress client, int port, int appPort) {
    if (port <= SourcePorts.LAST) {
      untracked.computeIfAbsent(client, _ -> new HashSet<>()).add(port);
      messenger.send(Message.SPARE, port << 16 | appPort);
    }
  }

  Alias of(InetAddress client, long now) throws IOException {
    Alias alias = byClient.get(client);
    if (alias == null) {
      // Two for each new one, so that the table shrinks again after a crowd.
      forgetOneUnused();
      forgetOneUnused();
      InetAddress address;
      do {
        latest = (latest + 1) % Family.ALIASES;
        address = Family.of(client).alias(latest);
      } while (clients.putIfAbsent(address, client) != null);
      alias = new Alias(client, address, now);
      byClient.put(client, alias);
    }
    return alias;
  }

  private void forgetOneUnused() {
    if (byClient.size() > KEPT) {
      Alias eldest = byClient.pollFirstEntry().getValue();
      if (eldest.ports.anyTaken()) {
        byClient.put(eldest.client, eldest);
      } else {
        clients.remove(eldest.address);
        pending.remove(eldest);
      }
    }
  }

  /**
   * A SYN that finds no alias is dropped, so one is kept in force for as long as it may be resent.
   */
  void renewPending(long now) {
    if (!pending.isEmpty()) {
      pending.removeIf(
          it -> it.unansweredDials == 0 || now - it.dialledAt > LONGEST_DIAL || !it.tell(now));
    }
  }

  /** Returns the address that the app sees when the proxy dials from this one. */
  InetAddress shownAs(InetAddress source) {
    return clients.getOrDefault(source, source);
  }
}
