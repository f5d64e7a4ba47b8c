package io.drainproxy.app;

import static org.assertj.core.api.Assertions.assertThat;

import io.drainproxy.drain.Activity;
import io.drainproxy.drain.DrainedApp.Bypass;
import java.net.InetAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/** One connection, scripted on a fake clock in milliseconds, and looked at every 100 of them. */
class SocketActivityTest {
  private static final InetAddress NODE = InetAddress.ofLiteral("192.0.2.1");

  private final List<InetAddress> arrivals = new ArrayList<>();
  private final BypassTracker tracker = new BypassTracker(List.of(NODE), arrivals::add);
  private InetAddress client = InetAddress.ofLiteral("192.0.2.20");
  private List<Bypass> view = List.of();
  private long now;
  private long packetsIn;
  private long packetsOut;
  private long bareAcks = 2;
  private long lastIn;
  private long lastOut;

  @Test
  void aClientIsOwedAnAnswerFromWhenItSpeaksUntilTheAppDoes() {
    pass(100);
    assertThat(view).as("before any byte").isEmpty();
    exchange();
    pass(1000);
    assertThat(seen()).isEqualTo(new Activity(Duration.ofSeconds(1), false));
    clientSends();
    pass(120_000);
    assertThat(seen()).isEqualTo(new Activity(Duration.ofMinutes(2), true));
    appSends();
    pass(100);
    assertThat(seen().owed()).isFalse();
  }

  @Test
  void aRequestInTheSameTickAsTheLastAnswerIsOwedItsOwn() {
    exchange();
    clientSends();
    pass(12_000);
    assertThat(seen().owed()).isTrue();
  }

  @Test
  void aProbeIsIgnoredButASlowRequestFromTheNodeIsNot() {
    client = NODE;
    clientSends();
    pass(900);
    assertThat(view).isEmpty();
    pass(100);
    assertThat(seen().owed()).isTrue();
  }

  @Test
  void eachConnectionThatIsNewSinceTheFirstLookIsOneArrivalUnlessItIsTheNodesOrThePods() {
    pass(100);
    List<SocketTable.Closed> closed =
        List.of(
            new SocketTable.Closed(1, 80, client, 40_000),
            new SocketTable.Closed(2, 80, client, 40_001),
            new SocketTable.Closed(3, 80, NODE, 40_002),
            new SocketTable.Closed(4, 80, InetAddress.ofLiteral("127.0.0.6"), 40_003));
    tracker.see(List.of(), closed, now);
    tracker.see(List.of(), closed, now);
    assertThat(arrivals).containsExactly(client);
  }

  /** A request, its answer and the acknowledgement of that, all in one tick. */
  private void exchange() {
    clientSends();
    appSends();
    bareAcks++;
  }

  private void clientSends() {
    packetsIn++;
    lastIn = now;
  }

  private void appSends() {
    packetsOut++;
    lastOut = now;
  }

  private void pass(long millis) {
    for (long end = now + millis; now < end; ) {
      now += 100;
      var in = new TcpSocket.Direction(100 * packetsIn, packetsIn, 0, now - lastIn);
      var out = new TcpSocket.Direction(100 * packetsOut, packetsOut, 0, now - lastOut);
      long ackAgo = now - Math.max(lastIn, lastOut);
      var socket =
          new TcpSocket(
              1, 1, TcpSocket.State.OPEN, NODE, 80, client, 40_000, in, out, bareAcks, ackAgo);
      view = tracker.see(List.of(socket), List.of(), now);
    }
  }

  private Activity seen() {
    return view.getFirst().activity();
  }
}
