package io.drainproxy.app;

import io.drainproxy.config.PortMapping;
import io.drainproxy.drain.DrainedApp.Presence;
import io.drainproxy.log.Reasons;
import io.drainproxy.transport.SourcePorts;
import java.io.IOException;
import java.net.ConnectException;
import java.net.Inet4Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.Socket;
import java.net.SocketAddress;
import java.net.SocketTimeoutException;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The ways to one port of the app, which may listen on any address of the pod. None of them lets a
 * remote caller appear as loopback. Safe for any thread.
 */
public final class AppAddress {
  private static final InetAddress LOOPBACK_4 = InetAddress.ofLiteral("127.0.0.1");
  private static final InetAddress LOOPBACK_6 = InetAddress.ofLiteral("::1");
  private static final int CONNECT_MILLIS = 500;
  private static final long LATELY = Duration.ofSeconds(2).toNanos();

  /** Where to connect, and from which address if the system's choice will not do. */
  public record Route(SocketAddress target, @Nullable InetAddress source) {
    /** Whether Linux by itself takes a port again while its last connection is in TIME_WAIT. */
    public boolean reusesPorts() {
      return !(target instanceof InetSocketAddress tcp) || tcp.getAddress().isLoopbackAddress();
    }

    /**
     * Whether the target is among Linux's ephemeral ports. While nothing listens there, a connect
     * can be given that very port, and then succeeds by connecting to itself.
     */
    public boolean mayConnectToItself() {
      return target instanceof InetSocketAddress tcp && tcp.getPort() > SourcePorts.LAST;
    }
  }

  private final PortMapping.Target target;
  private final List<InetAddress> configured;
  private volatile InetAddress lastFound;
  private volatile long answeredAt = System.nanoTime() - LATELY;
  private volatile boolean backlogWasFull;

  AppAddress(PortMapping.Target target, List<InetAddress> configured) {
    this.target = target;
    this.configured = configured;
    this.lastFound = configured.isEmpty() ? LOOPBACK_4 : configured.getFirst();
  }

  /** Returns the way to where the app was last found, for a client that reached this address. */
  public @Nullable Route usualRoute(InetAddress reached) {
    return route(lastFound, reached);
  }

  /** Returns every way to the app, for a client that reached this address. */
  public List<Route> routes(InetAddress reached) {
    return hosts(reached)
        .<Route>mapMulti(
            (host, routes) -> {
              Route route = route(host, reached);
              if (route != null) {
                routes.accept(route);
              }
            })
        .distinct()
        .toList();
  }

  public void found(Route route) {
    if (route.target() instanceof InetSocketAddress tcp) {
      lastFound = tcp.getAddress();
    }
  }

  /** The app has spoken on a new connection. */
  public void answered() {
    answeredAt = System.nanoTime();
  }

  /** Tells an app whose backlog is full because it is busy from one that has stopped accepting. */
  public boolean answeredLately() {
    return System.nanoTime() - answeredAt < LATELY;
  }

  /** Whether the last look found that the app listens, but has stopped accepting. */
  boolean stalled() {
    return backlogWasFull && !answeredLately();
  }

  /** Says why no route worked. */
  public String explain(InetAddress reached, @Nullable IOException failure) {
    if (failure != null && usualRoute(reached) != null) {
      return Reasons.of(failure);
    }
    return "it listens on "
        + lastFound.getHostAddress()
        + " only, and the pod has no other address of that family to call it from, so it would"
        + " take a remote caller for a local one; let it listen on all addresses";
  }

  /** Returns the address at which the app was last found. */
  InetAddress host() {
    return lastFound;
  }

  boolean listening() {
    return look() == Presence.UP;
  }

  /** Connects and hangs up; blocks. Only a refusal where the app last was shows it to be gone. */
  Presence look() {
    List<Route> routes = routes(LOOPBACK_4);
    Presence whereLastFound = Presence.UNKNOWN;
    for (Route route : routes) {
      Presence seen =
          route.target() instanceof InetSocketAddress tcp
              ? lookAt(tcp)
              : lookAtSocketFile(route.target());
      if (seen == Presence.UP) {
        found(route);
        return seen;
      }
      whereLastFound = route.equals(routes.getFirst()) ? seen : whereLastFound;
    }
    return whereLastFound;
  }

  private Presence lookAt(InetSocketAddress address) {
    try (Socket socket = new Socket(Proxy.NO_PROXY)) {
      socket.connect(address, CONNECT_MILLIS);
      boolean toItself = address.equals(socket.getLocalSocketAddress());
      socket.setSoLinger(toItself, 0);
      return toItself ? Presence.GONE : up(false);
    } catch (SocketTimeoutException e) {
      // Inside the pod, that is a full accept queue.
      return PodAddresses.contains(address.getAddress()) ? up(true) : Presence.UNKNOWN;
    } catch (IOException e) {
      return e instanceof ConnectException ? Presence.GONE : Presence.UNKNOWN;
    }
  }

  private Presence lookAtSocketFile(SocketAddress address) {
    try (SocketChannel channel = SocketChannel.open(StandardProtocolFamily.UNIX)) {
      channel.configureBlocking(false);
      channel.connect(address);
      return up(false);
    } catch (IOException e) {
      if (e instanceof ConnectException
          || Files.notExists(((UnixDomainSocketAddress) address).getPath())) {
        return Presence.GONE;
      }
      boolean queueFull = String.valueOf(e.getMessage()).contains("temporarily unavailable");
      return queueFull ? up(true) : Presence.UNKNOWN;
    }
  }

  private Presence up(boolean backlogFull) {
    backlogWasFull = backlogFull;
    return Presence.UP;
  }

  private Stream<InetAddress> hosts(InetAddress reached) {
    Stream<InetAddress> candidates =
        configured.isEmpty()
            ? Stream.concat(
                Stream.of(LOOPBACK_4, reached, LOOPBACK_6),
                PodAddresses.OUTWARD.stream().filter(address -> !address.isLinkLocalAddress()))
            : configured.stream();
    return Stream.concat(Stream.of(lastFound), candidates);
  }

  private @Nullable Route route(InetAddress host, InetAddress reached) {
    return switch (target) {
      case PortMapping.Unix unix -> new Route(UnixDomainSocketAddress.of(unix.path()), null);
      case PortMapping.Tcp tcp -> tcpRoute(new InetSocketAddress(host, tcp.port()), reached);
    };
  }

  /** A connection to loopback comes from loopback, unless it is bound to another address. */
  private static @Nullable Route tcpRoute(InetSocketAddress app, InetAddress reached) {
    InetAddress host = app.getAddress();
    if (!host.isLoopbackAddress()) {
      InetAddress any = InetAddress.ofLiteral(host instanceof Inet4Address ? "0.0.0.0" : "::");
      return new Route(app, PodAddresses.contains(host) ? host : any);
    }
    if (host.equals(reached)) {
      return new Route(app, null);
    }
    if (sameFamily(host, reached)) {
      return new Route(app, reached);
    }
    if (reached.isLoopbackAddress()) {
      return new Route(app, null);
    }
    for (InetAddress own : PodAddresses.OUTWARD) {
      if (sameFamily(host, own) && !own.isLinkLocalAddress()) {
        return new Route(app, own);
      }
    }
    return null;
  }

  private static boolean sameFamily(InetAddress a, InetAddress b) {
    return a instanceof Inet4Address == b instanceof Inet4Address;
  }
}
