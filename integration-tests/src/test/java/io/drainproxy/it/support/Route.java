package io.drainproxy.it.support;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Queue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.UnaryOperator;

/** A way from clients to an app whose end of each connection the test itself plays. */
public final class Route implements AutoCloseable {
  private final BlockingQueue<Wire> accepted = new LinkedBlockingQueue<>();
  private final Queue<Wire> wires = new ConcurrentLinkedQueue<>();
  private final CountDownLatch closed = new CountDownLatch(1);
  private final SocketApp app = new SocketApp(this::offer);
  private final Sidecar sidecar;
  private volatile String greeting = "";

  private Route(Function<Integer, Sidecar> start) {
    sidecar = start.apply(app.port());
  }

  public static Route direct() {
    return new Route(_ -> null);
  }

  public static Route throughSidecar(UnaryOperator<SidecarSetup> settings) {
    return new Route(port -> settings.apply(Sidecar.inFrontOf(port)).start().awaitReady());
  }

  public Sidecar sidecar() {
    return sidecar;
  }

  /** Makes a check of the sidecar, if there is one on this route. */
  public void ifProxied(Consumer<Sidecar> check) {
    if (sidecar != null) {
      check.accept(sidecar);
    }
  }

  /** Makes the app speak first. */
  public void greetWith(String text) {
    greeting = text;
  }

  public Wire connect() {
    Wire client = Wire.to(sidecar == null ? app.port() : sidecar.port());
    wires.add(client);
    return client;
  }

  /** Returns the app's end of the next connection on which a byte arrives. */
  public Wire accept() {
    Wire wire = Unchecked.get(() -> accepted.poll(Wait.PATIENCE.toSeconds(), TimeUnit.SECONDS));
    assertThat(wire).as("the app's end of a connection").isNotNull();
    return wire;
  }

  public void closeApp() {
    app.close();
  }

  public boolean appHeardNothing() {
    return accepted.isEmpty();
  }

  /** Opens a connection, and checks that its first bytes reach the app unchanged. */
  public Link open(String firstBytes) {
    Wire client = connect();
    CompletableFuture<Wire> sent = Wait.inBackground(() -> client.send(firstBytes));
    Link link = new Link(client, accept());
    assertThat(link.app().read(firstBytes.length())).isEqualTo(firstBytes);
    Wait.result(sent);
    return link;
  }

  /** Closes both ends of every connection, and checks that the sidecar lets go of them all. */
  public void clear() {
    greeting = "";
    for (Wire wire; (wire = wires.poll()) != null; ) {
      wire.close();
    }
    ifProxied(proxy -> proxy.awaitMetric(0, "drain_connections"));
    ifProxied(Sidecar::awaitNothingInFlight);
    accepted.clear();
  }

  @Override
  public void close() {
    closed.countDown();
    app.close();
    wires.forEach(Wire::close);
    ifProxied(Sidecar::close);
  }

  private void offer(Wire wire) throws Exception {
    if (wire.send(greeting).hasMore()) {
      wire.socket().setSoTimeout((int) Wait.PATIENCE.toMillis());
      wires.add(wire);
      accepted.add(wire);
      closed.await();
    }
  }
}
