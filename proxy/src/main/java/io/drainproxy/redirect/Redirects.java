package io.drainproxy.redirect;

import io.drainproxy.app.NodeAddresses;
import io.drainproxy.config.Settings;
import io.drainproxy.config.UserError;
import io.drainproxy.log.Reasons;
import io.drainproxy.log.ThrottledLog;
import io.drainproxy.transport.Link;
import io.drainproxy.transport.Transport;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Tells which connections the rules have brought to the proxy. Use it from one thread. */
public final class Redirects {
  private static final Logger LOG = LoggerFactory.getLogger(Redirects.class);
  private static final String OTHERS_RULES =
      "the redirect was installed for another user or other ports; give `drain-proxy redirect`"
          + " this container's ports and metrics.port, and its uid as redirect.user";

  private final Plan plan;
  private final List<InetAddress> node;
  private final TrackedConnections tracked;
  private final KubeletProbes probes = new KubeletProbes();
  private final ThrottledLog log = new ThrottledLog();
  private Installed installed;

  /**
   * Looks for the rules.
   *
   * @throws UserError if there are some, and this process cannot work with them
   */
  public Redirects(Settings settings, Transport transport) {
    this(settings, transport, new TrackedConnections(TrackedConnections.KERNELS_COUNT));
  }

  Redirects(Settings settings, Transport transport, TrackedConnections tracked) {
    this.tracked = tracked;
    this.plan = Plan.of(settings);
    this.node = NodeAddresses.of(settings);
    try {
      this.installed = Installed.find(plan, node);
    } catch (IOException e) {
      LOG.debug("cannot look for the rules; a redirected connection will make it look again", e);
      this.installed = Installed.NONE;
    }
    if (installed == Installed.OTHERS) {
      throw new UserError(OTHERS_RULES);
    }
    if (installed == Installed.OURS && !transport.knowsOriginalDestinations()) {
      throw new UserError(
          "the redirect needs Netty's epoll library, which did not load: without it the app would"
              + " see wrong client addresses; use the image, or inject with --routing port");
    }
    if (installed == Installed.OURS) {
      LOG.info("redirected ports: {}", plan.appPorts());
    }
  }

  /**
   * Returns what the redirect means for a new connection, or null if it was not redirected.
   *
   * @param reached the local address of {@code link}
   * @throws IOException if the app might see a wrong address; the connection must be reset
   */
  public @Nullable Redirected recognise(
      Link link, InetSocketAddress client, InetSocketAddress reached) throws IOException {
    for (Plan.Port port : plan.ports()) {
      if (port.listen() == reached.getPort()) {
        try {
          return recognise(port, link, client.getAddress(), reached.getAddress());
        } catch (IOException e) {
          log.warn("port {}: resetting a connection: {}", port.listen(), Reasons.of(e));
          throw e;
        }
      }
    }
    return null;
  }

  private @Nullable Redirected recognise(
      Plan.Port port, Link link, InetAddress client, InetAddress reached) throws IOException {
    if (installed == Installed.NONE && tracked.none()) {
      return null;
    }
    InetSocketAddress dialled = link.originalDestination(reached);
    if (dialled == null && installed == Installed.OURS) {
      throw new IOException("the kernel has forgotten where its client dialled");
    }
    InetSocketAddress app = new InetSocketAddress(reached, port.app());
    if (!app.equals(dialled)) {
      return null;
    }
    if (installed != Installed.OURS) {
      installed = Installed.find(plan, node);
    }
    return switch (installed) {
      case NONE -> null; // Someone else's translation, which knows nothing of markers.
      case OTHERS -> throw new IOException(OTHERS_RULES);
      case OURS -> {
        boolean fromNode = node.contains(client) && KubeletProbes.isNear(link.ttl(client));
        yield new Redirected(
            app, new InetSocketAddress(client, port.marker()), fromNode ? probes : null);
      }
    };
  }
}
