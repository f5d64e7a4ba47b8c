package io.drainproxy.it.pod;

import static io.drainproxy.it.support.Pod.ADDRESS;
import static io.drainproxy.it.support.Pod.ADDRESS_V6;

import io.drainproxy.it.support.Message;
import io.drainproxy.it.support.Namespace;
import io.drainproxy.it.support.Pod;
import io.drainproxy.it.support.SocketApp;
import io.drainproxy.it.support.Unchecked;
import io.drainproxy.it.support.Wait;
import io.drainproxy.it.support.Wire;
import java.io.UncheckedIOException;
import java.net.ConnectException;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.StandardProtocolFamily;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Supplier;

/** A pod's network and its node's, with sockets in each for the test to play clients and apps. */
public final class Network implements AutoCloseable {
  /** What {@link #get} returns in place of an answer. */
  public static final String REFUSED = "refused";

  public static final String BROKEN = "broken";

  private final Pod pod = new Pod(Namespace.createAsRoot());
  private final Queue<AutoCloseable> open = new ConcurrentLinkedQueue<>();

  public Namespace inside() {
    return pod.inside();
  }

  public Namespace outside() {
    return pod.outside();
  }

  /** Dials the pod's address from one outside it, of either family. */
  public Wire dial(String source, int port) {
    return dial(
        outside(), new InetSocketAddress(source, 0), podAddress(source, port), Wait.PATIENCE);
  }

  public Wire dialInside(String host, int port) {
    return dial(inside(), null, new InetSocketAddress(host, port), Wait.PATIENCE);
  }

  public Wire dial(
      Namespace from, InetSocketAddress source, InetSocketAddress target, Duration patience) {
    Socket socket = keep(from.open(SocketChannel::open).socket());
    return Unchecked.get(
        () -> {
          socket.setReuseAddress(true);
          socket.bind(source);
          socket.connect(target, (int) patience.toMillis());
          return new Wire(socket);
        });
  }

  public static InetSocketAddress podAddress(String source, int port) {
    return new InetSocketAddress(source.contains(":") ? ADDRESS_V6 : ADDRESS, port);
  }

  /** Returns the body and the status of a GET from outside the pod, or why there are none. */
  public String get(String source, int port, String path, String... headers) {
    return answerTo(() -> dial(source, port), Message.get(path, headers));
  }

  public String getInside(String host, int port, String path) {
    return answerTo(() -> dialInside(host, port), Message.get(path));
  }

  public static String answerTo(Supplier<Wire> connection, String request) {
    try (Wire wire = connection.get()) {
      return describe(wire.exchange(request));
    } catch (UncheckedIOException e) {
      return e.getCause() instanceof ConnectException ? REFUSED : BROKEN;
    }
  }

  public static String describe(Message answer) {
    return answer.body().strip() + " " + answer.status();
  }

  /** Listens as an app would. An IPv6 wildcard takes IPv4 clients too. */
  public ServerSocket listen(Namespace where, String host, int port, int backlog) {
    StandardProtocolFamily family =
        host.contains(":") ? StandardProtocolFamily.INET6 : StandardProtocolFamily.INET;
    ServerSocket listener = keep(where.open(() -> ServerSocketChannel.open(family)).socket());
    Unchecked.run(() -> listener.bind(new InetSocketAddress(host, port), backlog));
    return listener;
  }

  /** Plays the app on one of the pod's ports. */
  public SocketApp serve(String host, int port, SocketApp.Script script) {
    return keep(new SocketApp(listen(inside(), host, port, 4096), script));
  }

  public <T extends AutoCloseable> T keep(T resource) {
    open.add(resource);
    return resource;
  }

  @Override
  public void close() {
    try (pod) {
      open.forEach(each -> Unchecked.run(each::close));
    }
  }
}
