package io.drainproxy.it.support;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * An app that runs a script for each connection, and closes the connection after it. The sidecar
 * probes apps with connections that send nothing, and scripts see those too.
 */
public final class SocketApp implements AutoCloseable {
  /** What the app does with one connection. A connection that fails simply ends it. */
  public interface Script {
    void run(Wire wire) throws Exception;
  }

  private final ServerSocket listener;
  private final Set<Socket> open = ConcurrentHashMap.newKeySet();
  private final Thread acceptor;

  public SocketApp(Script script) {
    this(Wire.LOOPBACK, Ports.free(), script);
  }

  public SocketApp(String host, int port, Script script) {
    this(Unchecked.get(() -> new ServerSocket(port, 4096, InetAddress.getByName(host))), script);
  }

  public SocketApp(ServerSocket listener, Script script) {
    this.listener = listener;
    acceptor = Thread.startVirtualThread(() -> accept(script));
  }

  public int port() {
    return listener.getLocalPort();
  }

  public int openConnections() {
    return open.size();
  }

  /** Dies as a killed process does: the listener and every connection close at once. */
  @Override
  public void close() {
    Unchecked.run(listener::close);
    Unchecked.run(acceptor::join);
    open.forEach(socket -> Unchecked.run(socket::close));
  }

  private void accept(Script script) {
    try {
      while (true) {
        Socket socket = listener.accept();
        open.add(socket);
        Thread.startVirtualThread(() -> serve(socket, script));
      }
    } catch (IOException e) {
      if (!listener.isClosed()) {
        throw new UncheckedIOException(e);
      }
    }
  }

  private void serve(Socket socket, Script script) {
    try (socket) {
      Wire wire = new Wire(socket);
      socket.setSoTimeout(0);
      script.run(wire);
    } catch (IOException | UncheckedIOException ended) {
      // Clients and the sidecar may leave at any point; tests judge that from the client's side.
    } catch (Exception e) {
      throw new IllegalStateException(e);
    } finally {
      open.remove(socket);
    }
  }
}
