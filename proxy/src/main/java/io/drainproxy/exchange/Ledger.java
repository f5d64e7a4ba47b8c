package io.drainproxy.exchange;

import java.net.InetAddress;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.PriorityQueue;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * What is in flight, and how everything else ended. The metrics, the status page and the report are
 * all read from here. Use it from one thread; times are nanoseconds.
 */
public final class Ledger {
  private static final int MOST_SPARE = 1024;

  private final Map<Integer, PortLedger> books = new LinkedHashMap<>();
  private final Chain spare = new Chain();
  private final int sharedRoom;
  private @Nullable DrainPage page;
  private int inFlight;

  /**
   * Takes the ports that the proxy listens on, and how many exchanges there is room for beyond the
   * few that every connection may have.
   */
  public Ledger(List<Integer> ports, int sharedRoom) {
    this.sharedRoom = sharedRoom;
    ports.forEach(port -> books.put(port, new PortLedger(port)));
  }

  /** Opens the account of a new connection. */
  public Account open(int port, InetAddress client) {
    Account account = new Account(this, book(port), client);
    account.book.accounts.add(account);
    return account;
  }

  /**
   * Records the loss of something that never had an account, such as a connection that bypassed the
   * proxy. One that is missed found no room.
   */
  public void recordOutside(Result loss, Entry entry) {
    book(entry.port()).record(loss);
    if (page != null) {
      page.record(loss, entry);
      if (loss == Result.MISSED) {
        page.turnedAway();
      }
    }
  }

  /** From now on, results are also written on the page that is returned. */
  public DrainPage startPage() {
    page = new DrainPage();
    return page;
  }

  public void endPage() {
    page = null;
  }

  public int inFlight() {
    return inFlight;
  }

  public List<PortTotals> totals() {
    return books.values().stream().map(PortLedger::totals).toList();
  }

  /** Returns those in flight longest among the exchanges that match, oldest first. */
  public List<Entry> oldest(int most, Predicate<Exchange> matches, long now) {
    record Held(Account account, Exchange exchange) {}
    Comparator<Held> byAge = Comparator.comparingLong(held -> now - held.exchange.since());
    PriorityQueue<Held> kept = new PriorityQueue<>(byAge);
    for (PortLedger book : books.values()) {
      for (Account account : book.accounts) {
        account.forEach(
            exchange -> {
              if (matches.test(exchange)) {
                kept.add(new Held(account, exchange));
              }
              if (kept.size() > most) {
                kept.remove();
              }
            });
      }
    }
    return kept.stream()
        .sorted(byAge.reversed())
        .map(held -> held.account.entry(held.exchange, now))
        .toList();
  }

  private PortLedger book(int port) {
    return Objects.requireNonNull(books.get(port), "not a listening port");
  }

  @Nullable DrainPage page() {
    return page;
  }

  boolean hasRoom() {
    return inFlight < sharedRoom;
  }

  Exchange take() {
    inFlight++;
    Exchange exchange = spare.first();
    if (exchange == null) {
      return new Exchange();
    }
    spare.remove(exchange);
    return exchange;
  }

  void removed() {
    inFlight--;
  }

  void reuse(Exchange exchange) {
    if (spare.size() < MOST_SPARE) {
      spare.add(exchange);
    }
  }
}
