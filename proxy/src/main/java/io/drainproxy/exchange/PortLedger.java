package io.drainproxy.exchange;

import java.util.EnumMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/** The open accounts of one listening port, and the results of all that it has ever had. */
final class PortLedger {
  final int port;
  final Set<Account> accounts = new HashSet<>();
  private final long[] results = new long[Result.values().length];

  PortLedger(int port) {
    this.port = port;
  }

  void record(Result result) {
    results[result.ordinal()]++;
  }

  PortTotals totals() {
    Map<Kind, Integer> inFlight = new EnumMap<>(Kind.class);
    for (Account account : accounts) {
      account.forEach(exchange -> inFlight.merge(exchange.kind(), 1, Integer::sum));
    }
    Map<Result, Long> ended = new EnumMap<>(Result.class);
    for (Result result : Result.values()) {
      ended.put(result, results[result.ordinal()]);
    }
    return new PortTotals(port, accounts.size(), inFlight, ended);
  }
}
