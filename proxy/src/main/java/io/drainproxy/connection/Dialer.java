package io.drainproxy.connection;

import io.drainproxy.app.AppAddress.Route;
import io.drainproxy.log.Reasons;
import io.drainproxy.redirect.Redirected;
import io.drainproxy.transport.Link;
import io.drainproxy.transport.Loop;
import io.drainproxy.transport.SourcePorts;
import java.io.IOException;
import java.net.BindException;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.Iterator;
import org.jspecify.annotations.Nullable;

/**
 * Finds the app for one client: first where it last was, then at each address it could have. The
 * app has read nothing from a connect that failed, so trying the next address repeats nothing.
 */
final class Dialer {
  /** A port that is free for the proxy may still be another program's. */
  private static final int MOST_PORTS_TRIED = 64;

  private final Loop loop;
  private final Listener listener;
  private final InetAddress reached;
  private final @Nullable Redirected redirected;
  private @Nullable Route route;
  private @Nullable Iterator<Route> others;
  private boolean failed;

  /** Where the current attempt has its port from, unless the system chose that. */
  private @Nullable SourcePorts ports;

  private int port;

  /** A redirected connection has one route: any other would show the app a wrong address. */
  Dialer(Loop loop, Listener listener, InetAddress reached, @Nullable Redirected redirected) {
    this.loop = loop;
    this.listener = listener;
    this.reached = reached;
    this.redirected = redirected;
  }

  /** Starts the next attempt, or returns null if there is none left. */
  @Nullable Link next(@Nullable IOException lastFailure) {
    IOException failure = lastFailure;
    while ((route = nextRoute(failure == null)) != null) {
      try {
        return dial(route);
      } catch (IOException e) {
        failure = e;
      }
    }
    failed = true;
    listener.connectFailed(
        redirected != null && failure != null
            ? Reasons.of(failure)
            : listener.app.explain(reached, failure));
    return null;
  }

  private @Nullable Route nextRoute(boolean first) {
    if (redirected != null) {
      return first ? redirected.route() : null;
    }
    Route usual = first ? listener.app.usualRoute(reached) : null;
    if (usual != null) {
      return usual;
    }
    if (others == null) {
      others =
          listener.app.routes(reached).stream().filter(r -> !r.equals(route)).toList().iterator();
    }
    return others.hasNext() ? others.next() : null;
  }

  private Link dial(Route way) throws IOException {
    close();
    if (redirected != null) {
      return dialFromOneOf(redirected.beginDial(loop.now()), way);
    }
    if (!way.reusesPorts()) {
      return dialFromOneOf(listener.sourcePorts, way);
    }
    InetSocketAddress source = way.source() == null ? null : new InetSocketAddress(way.source(), 0);
    Link link = loop.dial(way.target(), source, listener.socketBuffer());
    if (way.mayConnectToItself() && link.localAddress().equals(way.target())) {
      link.reset();
      throw new ConnectException("Connection refused");
    }
    return link;
  }

  private Link dialFromOneOf(SourcePorts free, Route way) throws IOException {
    for (int tried = 1; ; tried++) {
      port = free.take();
      ports = free;
      try {
        return loop.dial(
            way.target(), new InetSocketAddress(way.source(), port), listener.socketBuffer());
      } catch (BindException e) {
        giveBackPort();
        if (tried == MOST_PORTS_TRIED) {
          throw e;
        }
      }
    }
  }

  /** The current attempt has worked. */
  void connected() {
    listener.app.answered();
    if (redirected != null) {
      redirected.endDial();
    } else if (others != null && route != null) {
      listener.app.found(route);
      others = null;
    }
  }

  boolean failed() {
    return failed;
  }

  /** The current attempt's socket has been closed. */
  void close() {
    giveBackPort();
    if (redirected != null) {
      redirected.endDial();
    }
  }

  private void giveBackPort() {
    if (ports != null) {
      ports.giveBack(port);
      ports = null;
    }
  }
}
