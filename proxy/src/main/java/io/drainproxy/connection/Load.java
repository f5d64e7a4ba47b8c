package io.drainproxy.connection;

import io.drainproxy.exchange.Kind;
import io.drainproxy.exchange.PortTotals;
import io.drainproxy.redirect.Unrouted;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The relay at one moment, safe to hand to another thread. */
public record Load(List<OfPort> ports) {
  /** One listening port. {@code unrouted} is null while new connections pass through it. */
  public record OfPort(
      PortTotals ledger, PortCounters.Totals counters, @Nullable Unrouted unrouted) {}

  public int connections() {
    return ports.stream().mapToInt(port -> port.ledger().connections()).sum();
  }

  public int inFlight(Kind kind) {
    return ports.stream().mapToInt(port -> port.ledger().inFlight().getOrDefault(kind, 0)).sum();
  }
}
