package io.drainproxy.benchmarks;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** A port to send load to, and the proxy behind it, if any, whose cost is measured. */
final class Target implements AutoCloseable {
  /** The timed part of a load. */
  interface Sender {
    Traffic send() throws IOException, InterruptedException;
  }

  private final Network network;
  private final int port;
  private final @Nullable Server proxy;
  private final @Nullable Sidecar sidecar;
  private final LongSupplier cpuClock;
  private long answered;

  Target(int port, @Nullable Server proxy) {
    this(Network.LOOPBACK, port, proxy, null, proxy == null ? () -> 0 : proxy::cpuNanos);
  }

  Target(
      Network network,
      int port,
      @Nullable Server proxy,
      @Nullable Sidecar sidecar,
      LongSupplier cpuClock) {
    this.network = network;
    this.port = port;
    this.proxy = proxy;
    this.sidecar = sidecar;
    this.cpuClock = cpuClock;
  }

  /** Starts a proxy in front of the app, on loopback. */
  static Target start(Proxy proxy, Workload workload, App app, int core, Path folder)
      throws IOException, InterruptedException {
    if (proxy == Proxy.NONE) {
      return new Target(app.port(), null);
    }
    if (proxy.isOurs()) {
      Sidecar sidecar = new Sidecar(proxy, app, Network.LOOPBACK);
      Server server = sidecar.start(core, folder);
      return new Target(Network.LOOPBACK, sidecar.port, server, sidecar, server::cpuNanos);
    }
    int port = Programs.freePort();
    PeerCommands peer = new PeerCommands(proxy, workload, app, port, folder);
    List<String> command =
        proxy == Proxy.NGINX || proxy == Proxy.NGINX_POOLED ? peer.nginx() : peer.haproxy();
    return new Target(
        port, Server.start(new ProcessBuilder(Programs.onCore(core, command)), port, folder));
  }

  int port() {
    return port;
  }

  Network network() {
    return network;
  }

  String url(String scheme, String path) {
    return scheme + "://" + network.podAddress() + ":" + port + path;
  }

  long cpuNanos() {
    return cpuClock.getAsLong();
  }

  Sample measure(int seconds, Sender sender) throws IOException, InterruptedException {
    long before = cpuNanos();
    Traffic traffic = sender.send();
    return sample(seconds, cpuNanos() - before, traffic);
  }

  Sample sample(int seconds, long cpuNanos, Traffic traffic) throws IOException {
    answered += traffic.requests();
    return new Sample(
        cpuNanos / 1000.0 / traffic.requests(),
        (double) traffic.requests() / seconds,
        traffic.p50Micros() / 1000,
        traffic.p99Micros() / 1000,
        proxy == null ? 0 : proxy.peakMebibytes());
  }

  /** Voids the row if the proxy is ours, and has not read every request that was answered. */
  void requireAllRead() throws IOException, InterruptedException {
    if (sidecar != null) {
      sidecar.requireRead(answered);
    }
  }

  /** Waits for the work that the last load has left the proxy with. */
  void awaitRest() throws InterruptedException {
    if (proxy != null) {
      proxy.awaitRest();
    }
  }

  @Override
  public void close() {
    if (proxy != null) {
      proxy.close();
    }
  }
}
