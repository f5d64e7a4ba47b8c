package io.drainproxy.fake;

import io.drainproxy.app.AppAddresses;
import io.drainproxy.config.MemoryLimit;
import io.drainproxy.config.PortMapping;
import io.drainproxy.config.Settings;
import io.drainproxy.connection.Load;
import io.drainproxy.connection.MemoryBudget;
import io.drainproxy.connection.Relay;
import io.drainproxy.drain.Arrivals;
import io.drainproxy.exchange.Ledger;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** The real relay and ledger, on a {@link FakeLoop}. */
public final class FakeRelay {
  private static final Map<Map<String, String>, Settings> LOADED = new ConcurrentHashMap<>();

  public final FakeLoop loop = new FakeLoop();
  public final Settings settings;
  public final Ledger ledger;
  public final Arrivals arrivals;
  public final Relay relay;

  /** Takes settings as {@code key=value}. */
  public FakeRelay(String... given) {
    this(MemoryLimit.of(1024 << 20, 512 << 20, 512 << 20), given);
  }

  public FakeRelay(MemoryLimit limit, String... given) {
    MemoryBudget memory = new MemoryBudget(limit);
    Map<String, String> environment = new HashMap<>();
    for (String setting : given) {
      String[] parts = setting.split("=", 2);
      environment.put(
          parts[0].matches("[A-Z_]+") ? parts[0] : Settings.variableOf(parts[0]), parts[1]);
    }
    settings = LOADED.computeIfAbsent(environment, _ -> Settings.load(environment, null));
    ledger =
        new Ledger(
            settings.ports().stream().map(PortMapping::listen).toList(), memory.sharedExchanges());
    arrivals = new Arrivals(settings.budget());
    relay = new Relay(settings, loop, new AppAddresses(settings), null, ledger, arrivals, memory);
    relay.start();
    RelayCleanup.register(relay);
  }

  /** Returns the results so far that are not zero, by their labels. */
  public Map<String, Long> results() {
    Map<String, Long> results = new HashMap<>();
    figures().ledger().results().forEach((result, count) -> results.put(result.label(), count));
    results.values().removeIf(count -> count == 0);
    return results;
  }

  public Load.OfPort figures() {
    return relay.load().ports().getFirst();
  }
}
