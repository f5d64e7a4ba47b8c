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
    boolean requestsOver = run.requestsOver(now);
    List<Entry> unfinished = toBeCut(each -> !neverFinishes(each), now);
    advice.unendable(toBeCut(Reckoning::neverFinishes, now));
    run.connections.finish(advice, now);
    if (run.app.presence() == AppWatch.Presence.GONE) {
      if (run.verdict() != Outcome.CLEAN) {
        advice.appLeftEarly();
      }
    } else {
      recordBypassing(now);
      // The checks are polled only after the last request, and so may not have been.
      if (!run.app.awaitWork()) {
        run.unseen = true;
        run.failed |= requestsOver;
        if (requestsOver) {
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

  private void recordBypassing(long now) {
    for (AppWatch.Bypass bypass : run.app.bypassing()) {
      ports.stream()
          .filter(_ -> run.inDoubt(bypass.activity(), now))
          .filter(mapping -> mapping.app().equals(new PortMapping.Tcp(bypass.appPort())))
          .findFirst()
          .ifPresent(
              mapping -> {
                Entry entry =
                    Entry.ofConnection(
                        mapping.listen(), bypass.client(), bypass.activity().silence());
                parts.ledger().recordOutside(Result.UNVERIFIED, entry);
                run.advice.bypassed(bypass.appPort(), parts.traffic().redirected());
              });
    }
  }
}
