package io.drainproxy.drain;

import io.drainproxy.config.PortMapping;
import io.drainproxy.exchange.Entry;
import io.drainproxy.exchange.Exchange;
import io.drainproxy.exchange.Kind;
import io.drainproxy.exchange.Result;
import java.util.List;
import java.util.function.Predicate;

/** The end of a drain's waiting: whatever is left gets its result, and the advice is drawn up. */
record Reckoning(Run run, Drain.Parts parts, List<PortMapping> ports) {
  private static final int MOST_EXAMINED = 100;

  void take(long now) {
    Advice advice = run.advice;
    List<Entry> unfinished = List.of();
    boolean anyInFlight = parts.ledger().inFlight() > 0;
    if (anyInFlight) {
      unfinished = toBeCut(each -> !neverFinishes(each), now);
      advice.unendable(toBeCut(Reckoning::neverFinishes, now));
      run.connections.adviseOnOpaque(advice, now);
    }
    run.connections.finish();
    if (run.app.presence() == AppWatch.Presence.GONE) {
      if (run.spoiled()) {
        advice.appLeftEarly();
      }
    } else {
      recordBypassing();
      if (!run.app.awaitWork()) {
        run.doubtful = true;
        if (!anyInFlight) {
          advice.workLeft();
        }
      }
    }
    if (unfinished.isEmpty()) {
      advice.slowest(run.lastArrival(), parts.traffic().slowestRequest());
    } else {
      advice.cut(unfinished);
    }
  }

  private List<Entry> toBeCut(Predicate<Exchange> which, long now) {
    return parts.ledger().oldest(MOST_EXAMINED, which.and(Reckoning::willBeCut), now);
  }

  /** One that the proxy can end is left only because something else on its connection is. */
  private static boolean neverFinishes(Exchange exchange) {
    return exchange.endless() && !exchange.endable();
  }

  private static boolean willBeCut(Exchange exchange) {
    return exchange.unanswered()
        && !exchange.probe()
        && exchange.kind() != Kind.OPAQUE
        && exchange.kind() != Kind.WEBSOCKET;
  }

  private void recordBypassing() {
    for (AppWatch.Bypass bypass : run.app.bypassing()) {
      ports.stream()
          .filter(mapping -> mapping.app().equals(new PortMapping.Tcp(bypass.appPort())))
          .findFirst()
          .ifPresent(
              mapping -> {
                Entry entry = Entry.ofConnection(mapping.listen(), bypass.client(), bypass.age());
                parts.ledger().recordOutside(Result.UNVERIFIED, entry);
                run.advice.bypassed(bypass.appPort());
              });
    }
  }
}
