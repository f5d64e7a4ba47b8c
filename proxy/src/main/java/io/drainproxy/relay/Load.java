package io.drainproxy.relay;

import io.drainproxy.wire.Kind;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The relay at one moment, safe to hand to another thread. */
public record Load(List<OfPort> ports) {
  /** One listening port. A kind with nothing in flight has no entry. */
  public record OfPort(
      int port, int connections, Map<Kind, Integer> inFlight, Counters.Totals totals) {}

  /** One thing in flight. Only HTTP/1 shows its method and path. */
  public record Holder(
      Kind kind,
      int port,
      @Nullable String method,
      @Nullable String path,
      Duration age,
      String client) {}

  public int connections() {
    return ports.stream().mapToInt(OfPort::connections).sum();
  }

  public int inFlight(Kind kind) {
    return ports.stream().mapToInt(port -> port.inFlight().getOrDefault(kind, 0)).sum();
  }
}
