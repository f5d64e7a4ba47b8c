package io.drainproxy.redirect;

import io.drainproxy.app.AppAddress.Route;
import io.drainproxy.transport.SourcePorts;
import io.netty.buffer.ByteBuf;
import java.io.IOException;
import java.net.InetSocketAddress;
import org.jspecify.annotations.Nullable;

/** One connection that was meant for the app's port, and that the rules gave to the proxy. */
public final class Redirected {
  private final InetSocketAddress destination;
  private final Aliases.Alias alias;

  /** Null unless the connection's next bytes could be a probe of the kubelet's. */
  private @Nullable KubeletProbes probes;

  private boolean dialling;

  Redirected(InetSocketAddress destination, Aliases.Alias alias, @Nullable KubeletProbes probes) {
    this.destination = destination;
    this.alias = alias;
    this.probes = probes;
  }

  /** Returns the address and port that the client dialled. */
  public InetSocketAddress destination() {
    return destination;
  }

  /** Returns the only way to the app that shows it the client's address. */
  public Route route() {
    return new Route(destination, alias.address);
  }

  /** Tells the rules whom the route's source stands for, and returns the ports to dial it from. */
  public SourcePorts beginDial(long now) throws IOException {
    endDial();
    alias.dialling(now);
    dialling = true;
    return alias.ports;
  }

  /** The app has answered, or is no longer wanted. */
  public void endDial() {
    if (dialling) {
      dialling = false;
      alias.dialEnded();
    }
  }

  /**
   * Whether a request's head, or the first bytes of an opaque connection, are a probe of the
   * kubelet's. Only a connection's first can be.
   */
  public boolean isProbe(ByteBuf bytes, int from, int to, long now) {
    KubeletProbes judge = probes;
    probes = null;
    return judge != null && judge.admit(destination.getPort(), bytes.slice(from, to - from), now);
  }
}
