package io.drainproxy.protocol;

import io.drainproxy.config.Durations;
import io.drainproxy.drain.OpenConnection;
import io.drainproxy.exchange.Entry;
import io.drainproxy.exchange.Exchange;
import io.drainproxy.exchange.Kind;
import io.drainproxy.fake.FakeRelay;
import io.drainproxy.fake.FakeSocket;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** One connection through the relay, with the test as both peers. Bytes are ISO-8859-1 strings. */
public final class Tap {
  public static final int HEAD_LIMIT = 4096;
  public static final String FORWARDED_FOR = "client-address=forwarded-for";

  public final FakeRelay proxy;
  public final FakeSocket client;
  public final FakeSocket app;
  private final OpenConnection connection;

  /** Takes settings as {@code key=value}. */
  public Tap(String... settings) {
    this(relay(settings));
  }

  public Tap(FakeRelay proxy) {
    this.proxy = proxy;
    client = proxy.loop.connect("10.0.0.7");
    proxy.loop.run();
    app = proxy.loop.appListens ? proxy.loop.dialled.getLast() : null;
    connection = proxy.relay.connections().getLast();
  }

  private static FakeRelay relay(String... settings) {
    Stream<String> usual =
        Stream.of("limits.head=" + HEAD_LIMIT, "settle.ignore=kube-probe/,/healthz");
    return new FakeRelay(Stream.concat(usual, Stream.of(settings)).toArray(String[]::new));
  }

  public static Tap withoutApp() {
    FakeRelay proxy = relay();
    proxy.loop.appListens = false;
    return new Tap(proxy);
  }

  public Tap client(String bytes) {
    return send(Side.CLIENT, bytes);
  }

  public Tap app(String bytes) {
    return send(Side.APP, bytes);
  }

  public Tap send(Side side, String bytes) {
    socket(side).send(bytes);
    return pass("0s");
  }

  /** Sends the bytes in pieces of this size. */
  public Tap dribble(Side side, String bytes, int size) {
    for (int at = 0; at < bytes.length(); at += size) {
      send(side, bytes.substring(at, Math.min(bytes.length(), at + size)));
    }
    return this;
  }

  public Tap end(Side side) {
    socket(side).sendFin();
    return pass("0s");
  }

  public Tap reset(Side side) {
    socket(side).sendReset();
    return pass("0s");
  }

  public Tap pass(String time) {
    proxy.loop.pass(Durations.parse(time));
    return this;
  }

  public Tap urge(Urgency urgency) {
    connection.urge(urgency);
    return pass("0s");
  }

  /** Wants every endless exchange ended, as a drain does in its time. */
  public Tap endStreams(Exchange.EndWanted wanted) {
    connection
        .account()
        .forEachUnanswered(
            exchange -> {
              if (exchange.endless()) {
                exchange.setEndWanted(wanted);
              }
            });
    return urge(Collections.max(List.of(connection.urgency(), Urgency.LEAVE)));
  }

  public Tap endStreams() {
    return endStreams(Exchange.EndWanted.SOON);
  }

  /** Stands for a second of silence in a drain. */
  public Tap silent() {
    connection.endIfIdleFor(Duration.ZERO, proxy.loop.now());
    return pass("0s");
  }

  public String toApp() {
    return app.received();
  }

  public String toClient() {
    return client.received();
  }

  public int inFlight() {
    return pending().size();
  }

  public List<Entry> pending() {
    proxy.relay.load();
    return proxy.relay.oldest(Integer.MAX_VALUE);
  }

  public Kind kind() {
    return pending().getFirst().kind();
  }

  public Map<String, Long> results() {
    return proxy.results();
  }

  public long requests() {
    return proxy.figures().counters().requests();
  }

  public long arrivals() {
    return proxy.arrivals.count();
  }

  public Set<Refusal> refusals() {
    return proxy.figures().counters().refusals().keySet();
  }

  /** Whether the proxy has closed the connection in order. */
  public boolean finished() {
    return client.gotFin && !connection.forwarding();
  }

  public boolean answerOwed() {
    return connection.unreadable(proxy.loop.now()).orElseThrow().activity().orElseThrow().owed();
  }

  private FakeSocket socket(Side side) {
    return side == Side.CLIENT ? client : app;
  }

  public static ByteBuf buffer(String bytes) {
    return Unpooled.copiedBuffer(bytes, StandardCharsets.ISO_8859_1);
  }
}
