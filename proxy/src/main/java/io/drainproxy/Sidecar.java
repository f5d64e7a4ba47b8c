package io.drainproxy;

import io.drainproxy.admin.Admin;
import io.drainproxy.admin.Core;
import io.drainproxy.app.App;
import io.drainproxy.app.AppAddresses;
import io.drainproxy.config.Durations;
import io.drainproxy.config.MemoryLimit;
import io.drainproxy.config.PortMapping;
import io.drainproxy.config.Settings;
import io.drainproxy.connection.MemoryBudget;
import io.drainproxy.connection.Relay;
import io.drainproxy.drain.Arrivals;
import io.drainproxy.drain.Drain;
import io.drainproxy.drain.Phase;
import io.drainproxy.drain.Scrapers;
import io.drainproxy.drain.Trigger;
import io.drainproxy.exchange.Ledger;
import io.drainproxy.log.Faults;
import io.drainproxy.log.ProcessLog;
import io.drainproxy.metrics.Build;
import io.drainproxy.publish.Publisher;
import io.drainproxy.redirect.Redirects;
import io.drainproxy.report.DrainReport;
import io.drainproxy.report.Json;
import io.drainproxy.report.TerminationMessage;
import io.drainproxy.transport.Loop;
import io.drainproxy.transport.NettyLoop;
import io.drainproxy.transport.Transport;
import io.netty.channel.IoEventLoop;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.net.InetAddress;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Wires the parts together. The relay and the drain share one event loop, so they need no locks;
 * the admin and metrics ports have another; whatever blocks goes to worker threads.
 */
final class Sidecar implements Drain.Listener {
  private static final Logger LOG = LoggerFactory.getLogger(Sidecar.class);
  private static final Duration SLOW_TICK = Duration.ofSeconds(3);

  /** Late enough not to slow the answer to the startup probe, for which the app waits. */
  private static final long PREPARE_SECONDS = 2;

  private final Settings settings;
  private final Transport transport = Transport.best();
  private final IoEventLoop relayLoop = transport.newLoop("relay", this::beforeRelayTurn);
  private final IoEventLoop adminLoop = transport.newLoop("admin");
  private final ExecutorService workers =
      Executors.newCachedThreadPool(new DefaultThreadFactory("worker", true));
  private final Scrapers scrapers = new Scrapers();
  private final CompletableFuture<Boolean> finished = new CompletableFuture<>();
  private final Arrivals arrivals;
  private final App app;
  private final Relay relay;
  private final Drain drain;

  /** Null unless a report is to leave the pod, so that its code is not even loaded. */
  private final @Nullable Publisher publisher;

  Sidecar(Settings settings) {
    this.settings = settings;
    this.publisher = settings.report().isOn() ? new Publisher(settings.report()) : null;
    AppAddresses addresses = new AppAddresses(settings);
    this.arrivals = new Arrivals(settings.budget());
    this.app = new App(settings, addresses, workers);
    Loop loop = new NettyLoop(transport, relayLoop);
    MemoryBudget memory = new MemoryBudget(MemoryLimit.current());
    Ledger ledger =
        new Ledger(
            settings.ports().stream().map(PortMapping::listen).toList(), memory.sharedExchanges());
    Redirects redirects = Redirects.of(settings, transport, addresses);
    UnaryOperator<InetAddress> shownAs = redirects == null ? source -> source : redirects::shownAs;
    this.relay = new Relay(settings, loop, addresses, redirects, ledger, arrivals, memory);
    Drain.Parts parts =
        new Drain.Parts(
            relay,
            ledger,
            arrivals,
            scrapers,
            () -> app.watch(shownAs, () -> relayLoop.execute(this::advance)));
    this.drain = new Drain(settings, parts, new Drain.Time(loop::now, loop::schedule), this);
  }

  void start() {
    Faults.watch("relay", relayLoop);
    Faults.watch("admin", adminLoop);
    relayLoop.submit(relay::start).syncUninterruptibly();
    Thread onSignal = new Thread(this::drainAndExit, "signal");
    Runtime.getRuntime().addShutdownHook(onSignal);
    try {
      Core core =
          new Core(
              relayLoop,
              drain,
              relay,
              scrapers,
              arrivals,
              new Build(Version.current(), Instant.now()));
      Admin.start(settings, transport, adminLoop, core, app, workers);
    } catch (RuntimeException e) {
      Runtime.getRuntime().removeShutdownHook(onSignal);
      throw e;
    }
    LOG.info(
        "drain-proxy {} listening on {} with {}; admin port {}, metrics port {}; deadline {} of grace period {}",
        Version.current(),
        settings.ports(),
        transport.name(),
        settings.adminPort(),
        settings.metricsPort(),
        Durations.format(settings.budget().deadline()),
        Durations.format(settings.budget().gracePeriod()));
    app.verifyWhenUp();
    if (publisher != null) {
      adminLoop.schedule(Faults.guard(publisher::prepare), PREPARE_SECONDS, TimeUnit.SECONDS);
    }
    HeapKeeper heapKeeper =
        new HeapKeeper(relay::connectionCount, Runtime.getRuntime()::totalMemory, System::gc);
    Runnable tick =
        Faults.guard(
            () -> {
              relay.tick();
              heapKeeper.run();
            });
    // While a timer is pending on the relay's loop, the kernel sets it anew for every request.
    long millis = (relay.redirected() ? Redirects.INTERVAL : SLOW_TICK).toMillis();
    adminLoop.scheduleWithFixedDelay(
        () -> relayLoop.execute(tick), 0, millis, TimeUnit.MILLISECONDS);
  }

  /** The JVM runs this on SIGTERM or SIGINT, and every other thread goes on until it halts. */
  private void drainAndExit() {
    relayLoop.execute(() -> drain.trigger(Trigger.SIGNAL));
    finished.join();
    if (publisher != null) {
      publisher.awaitDelivery();
    }
    relayLoop.execute(Sidecar::rest);
    adminLoop.execute(Sidecar::rest);
    Faults.exit(0);
  }

  /** A JVM that halts waits 300 ms for any thread in native code, as a loop is while it polls. */
  private static void rest() {
    while (true) {
      LockSupport.park();
    }
  }

  private void beforeRelayTurn() {
    relay.beforeTurn();
  }

  private void advance() {
    drain.advance();
  }

  @Override
  public void entered(Phase phase) {
    adminLoop.execute(() -> LOG.info("phase: {}", phase.label()));
    if (publisher != null && phase == Phase.SETTLING) {
      adminLoop.execute(publisher::prepare);
    }
  }

  @Override
  public void reported(DrainReport report) {
    adminLoop.execute(() -> ProcessLog.report(Json.write(report), TerminationMessage.of(report)));
    if (publisher != null) {
      adminLoop.execute(() -> publisher.publish(report));
    }
  }

  /** Queued behind the hooks' answers and the report, which are on the same loop. */
  @Override
  public void finished() {
    adminLoop.execute(() -> finished.complete(true));
  }
}
