package io.drainproxy.connection;

import io.drainproxy.app.AppAddress;
import io.drainproxy.config.PortMapping;
import io.drainproxy.log.ThrottledLog;
import io.drainproxy.redirect.Lease;
import io.drainproxy.redirect.Unrouted;
import io.drainproxy.tls.TlsPort;
import io.drainproxy.transport.Acceptor;
import io.drainproxy.transport.Link;
import io.drainproxy.transport.Loop;
import io.drainproxy.transport.SourcePorts;
import java.io.IOException;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** One port of the proxy: its listening socket, which comes and goes, and its way to the app. */
final class Listener {
  private static final int MOST_ACCEPTS_PER_TURN = 16;

  /** The kernel queues no more than this, so accepting as many empties the queue. */
  private static final int LONGEST_QUEUE = 65535;

  /**
   * Thousands of clients can be promised a window before any is accepted, so it starts small. It is
   * still more than the ten segments that TCP sends in its first round trip (RFC 6928).
   */
  private static final int FIRST_WINDOW = 16 * 1024;

  private static final Duration RETRY = Duration.ofMillis(100);

  /** Hears from every port. */
  interface Host {
    void accepted(Listener listener, Acceptor.Accepted accepted);

    /** A client could not be given a connection to the app. */
    void appUnreachable();
  }

  final PortMapping mapping;
  final AppAddress app;
  final @Nullable TlsPort tls;
  final SourcePorts sourcePorts;

  /** Null unless the redirect leads here. */
  final @Nullable Lease lease;

  final PortCounters counters = new PortCounters();

  private final Loop loop;
  private final Host host;
  private final ThrottledLog log = new ThrottledLog();
  private @Nullable Acceptor acceptor;
  private int socketBuffer = Link.USUAL_BUFFER;
  private boolean wanted;
  private int queued;

  Listener(
      PortMapping mapping,
      AppAddress app,
      @Nullable TlsPort tls,
      @Nullable Lease lease,
      SourcePorts sourcePorts,
      Loop loop,
      Host host) {
    this.mapping = mapping;
    this.app = app;
    this.tls = tls;
    this.loop = loop;
    this.lease = lease;
    this.sourcePorts = sourcePorts;
    this.host = host;
  }

  void listen() throws IOException {
    wanted = true;
    if (acceptor == null) {
      acceptor = loop.listen(mapping.listen(), () -> accept(MOST_ACCEPTS_PER_TURN));
      acceptor.beginInputAt(firstInput(socketBuffer));
    }
    acceptor.want(true);
  }

  /** Listens again after a drain, and keeps trying if the port has been taken since. */
  void reopen() {
    try {
      listen();
    } catch (IOException e) {
      retryLater("cannot listen", e);
    }
  }

  /** Returns whether it listens, having tried to once if it did not. */
  boolean tryToListen() {
    try {
      if (!listening()) {
        listen();
      }
      return true;
    } catch (IOException e) {
      return false;
    }
  }

  /** Returns null while new connections pass through the proxy. */
  @Nullable Unrouted unrouted() {
    if (lease != null) {
      return lease.unrouted();
    }
    return listening() ? null : wanted ? Unrouted.PORT_TAKEN : Unrouted.DRAINED;
  }

  /** Returns how many connections were left in the queue by the last turn. */
  int queued() {
    return queued;
  }

  boolean listening() {
    return acceptor != null;
  }

  /** Closing a listener resets the connections in its queue, so those are taken first. */
  void close() {
    wanted = false;
    accept(LONGEST_QUEUE);
    if (acceptor != null) {
      acceptor.close();
      acceptor = null;
    }
  }

  private void accept(int most) {
    Acceptor source = acceptor;
    if (source == null) {
      return;
    }
    try {
      Acceptor.Accepted next;
      int count = 0;
      for (; count < most && (next = source.accept()) != null; count++) {
        host.accepted(this, next);
      }
      queued = count == most ? source.queued() : 0;
    } catch (IOException e) {
      source.want(false); // Out of descriptors, most likely: the event would repeat at once.
      retryLater("cannot accept", e);
    }
  }

  private void retryLater(String what, IOException cause) {
    warn(what + ": " + cause.getMessage());
    loop.schedule(
        () -> {
          if (wanted) {
            reopen();
          }
        },
        RETRY);
  }

  /** Sets the size with which the buffers of this port's new sockets begin, on both sides. */
  void setSocketBuffer(int bytes) {
    if (firstInput(bytes) != firstInput(socketBuffer) && acceptor != null) {
      acceptor.beginInputAt(firstInput(bytes));
    }
    socketBuffer = bytes;
  }

  private static int firstInput(int socketBuffer) {
    return Math.min(socketBuffer, FIRST_WINDOW);
  }

  int socketBuffer() {
    return socketBuffer;
  }

  void connectFailed(String cause) {
    counters.connectFailed();
    warn("cannot connect to the app on " + mapping.app() + ": " + cause);
    host.appUnreachable();
  }

  void warn(String problem) {
    log.warn("port {}: {}", mapping.listen(), problem);
  }
}
