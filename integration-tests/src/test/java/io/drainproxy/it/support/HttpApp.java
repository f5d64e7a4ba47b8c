package io.drainproxy.it.support;

import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Function;

/**
 * An HTTP/1.1 app that answers 200 with the request's body, or "ok". {@code /sleep/MILLIS} takes
 * that long, and {@code /held} waits for {@link #release}.
 */
public final class HttpApp implements AutoCloseable {
  private final Map<String, SocketApp.Script> takeovers = new ConcurrentHashMap<>();
  private final Map<String, Function<Message, String>> routes = new ConcurrentHashMap<>();
  private final ConcurrentLinkedQueue<Message> received = new ConcurrentLinkedQueue<>();
  private final CompletableFuture<Void> released = new CompletableFuture<>();
  private final SocketApp sockets;

  public HttpApp() {
    this(Wire.LOOPBACK, Ports.free());
  }

  public HttpApp(String host, int port) {
    sockets = new SocketApp(host, port, this::serve);
  }

  /** Answers a target with the bytes that the function returns; see {@link Message#response}. */
  public HttpApp route(String target, Function<Message, String> answer) {
    routes.put(target, answer);
    return this;
  }

  /** Hands the connection to a script once a request for this target has been read. */
  public HttpApp takeOver(String target, SocketApp.Script script) {
    takeovers.put(target, script);
    return this;
  }

  public int port() {
    return sockets.port();
  }

  public int openConnections() {
    return sockets.openConnections();
  }

  /** Returns every request that the app has read, in order. */
  public List<Message> received() {
    return List.copyOf(received);
  }

  public List<Message> received(String target) {
    return received.stream().filter(request -> request.target().equals(target)).toList();
  }

  public Message awaitRequest(String target) {
    Wait.until("the app gets " + target, () -> !received(target).isEmpty());
    return received(target).getFirst();
  }

  /** Lets every request for {@code /held} finish, from now on. */
  public void release() {
    released.complete(null);
  }

  @Override
  public void close() {
    sockets.close();
    release();
  }

  private void serve(Wire wire) throws Exception {
    boolean keepAlive = true;
    while (keepAlive && wire.hasMore()) {
      Message request = wire.read();
      received.add(request);
      if (takeovers.containsKey(request.target())) {
        takeovers.get(request.target()).run(wire);
        return;
      }
      wire.send(routes.getOrDefault(request.target(), this::answer).apply(request));
      keepAlive = !request.saysClose();
    }
  }

  private String answer(Message request) {
    if (request.target().startsWith("/sleep/")) {
      Wait.pause(Long.parseLong(request.target().substring("/sleep/".length())));
    } else if (request.target().startsWith("/held")) {
      released.join();
    }
    return Message.response(200, request.body().isEmpty() ? "ok" : request.body());
  }
}
