package io.drainproxy.protocol.http2;

import static io.drainproxy.protocol.http2.Frame.END_HEADERS;
import static io.drainproxy.protocol.http2.Frame.END_STREAM;
import static io.drainproxy.protocol.http2.Frame.PADDED;
import static org.assertj.core.api.Assertions.assertThat;

import io.drainproxy.protocol.Script;
import io.drainproxy.protocol.Side;
import io.drainproxy.protocol.Tap;
import io.drainproxy.protocol.Urgency;
import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelHandlerContext;
import io.netty.handler.codec.http2.Http2Exception;
import io.netty.handler.codec.http2.Http2FrameAdapter;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

/** Random interleaved streams with a drain at a random byte, judged by Netty's frame reader. */
class Http2PropertiesTest {
  /** A frame, or a header block's frames, which nothing may come between. */
  private record Unit(Side side, String bytes) {}

  @Property(seed = "4", tries = 500)
  void theOutputIsTheInputAndALegalFarewell(@ForAll long seed) throws Http2Exception {
    Random random = new Random(seed);
    List<Unit> units = conversation(random);
    Script script = new Script(random).add(Side.CLIENT, Frame.PREFACE);
    units.forEach(unit -> script.add(unit.side, unit.bytes));
    Tap tap = new Tap();
    int[] acked = {0};
    script.play(
        tap,
        t -> t.urge(Urgency.LEAVE),
        () -> acked[0] = random.nextInt(4) == 0 ? ack(tap, acked[0]) : acked[0]);
    if (Frame.acks(tap.toClient()).length() == acked[0]) {
      tap.silent();
    }
    ack(tap, ack(tap, ack(tap, acked[0])));

    assertThat(tap.finished()).isTrue();
    assertThat(Frame.PREFACE + sentBy(Side.CLIENT, units)).startsWith(tap.toApp());
    List<Frame> toClient = Frame.parse(tap.toClient());
    String forwarded =
        toClient.stream()
            .filter(frame -> frame.type() != Frames.GOAWAY && frame.type() != Frames.PING)
            .map(Frame::bytes)
            .reduce("", String::concat);
    assertThat(sentBy(Side.APP, units)).startsWith(forwarded);

    String toApp = tap.toApp().substring(Frame.PREFACE.length());
    assertThat(goAwaysIn(toApp)).isEmpty();
    int lastOpened =
        Frame.parse(toApp).stream().mapToInt(Http2PropertiesTest::opens).max().orElse(0);
    assertThat(goAwaysIn(tap.toClient())).containsExactly(Integer.MAX_VALUE, lastOpened);
    // Nothing of a stream that reached the app is left out.
    assertThat(Frame.parse(sentBy(Side.APP, units).substring(forwarded.length())))
        .noneMatch(frame -> frame.stream() % 2 == 1 && frame.stream() <= lastOpened);
  }

  @Property(seed = "5")
  void withoutADrainTheBytesAreUntouchedAndTheCountEndsAtZero(@ForAll long seed) {
    Random random = new Random(seed);
    List<Unit> units = conversation(random);
    Tap tap = new Tap().client(Frame.PREFACE);
    units.forEach(unit -> tap.dribble(unit.side, unit.bytes, 1 + random.nextInt(20)));
    assertThat(tap.toApp()).isEqualTo(Frame.PREFACE + sentBy(Side.CLIENT, units));
    assertThat(tap.toClient()).isEqualTo(sentBy(Side.APP, units));
    assertThat(tap.inFlight()).isZero();
  }

  private static int opens(Frame frame) {
    return frame.type() == Frames.HEADERS ? frame.stream() : 0;
  }

  /** Answers the new PINGs. Takes and returns how many bytes of acks have been sent. */
  private static int ack(Tap tap, int sent) {
    String acks = Frame.acks(tap.toClient());
    tap.dribble(Side.CLIENT, acks.substring(sent), 5);
    return acks.length();
  }

  private static String sentBy(Side side, List<Unit> units) {
    return units.stream().filter(u -> u.side == side).map(Unit::bytes).reduce("", String::concat);
  }

  /** Has Netty read the frames, which fails on an illegal one, and returns the GOAWAYs' ids. */
  private static List<Integer> goAwaysIn(String bytes) throws Http2Exception {
    List<Integer> ids = new ArrayList<>();
    Frame.read(
        bytes,
        new Http2FrameAdapter() {
          @Override
          public void onGoAwayRead(ChannelHandlerContext c, int last, long code, ByteBuf data) {
            assertThat(code).isZero();
            ids.add(last);
          }
        });
    return ids;
  }

  private static List<Unit> conversation(Random random) {
    List<Unit> units = new ArrayList<>();
    units.add(new Unit(Side.CLIENT, Frame.settings()));
    units.add(new Unit(Side.APP, Frame.settings()));
    List<Deque<Unit>> open = new ArrayList<>();
    int last = 1 + 2 * random.nextInt(6);
    for (int next = 1; next <= last || !open.isEmpty(); ) {
      if (next <= last && (open.isEmpty() || random.nextInt(3) == 0)) {
        open.add(stream(random, next));
        units.add(open.getLast().remove());
        next += 2;
      } else {
        units.add(open.get(random.nextInt(open.size())).remove());
        open.removeIf(Deque::isEmpty);
      }
    }
    return units;
  }

  private static Deque<Unit> stream(Random random, int id) {
    Deque<Unit> units = new ArrayDeque<>();
    boolean upload = random.nextBoolean();
    units.add(new Unit(Side.CLIENT, headers(random, id, Frame.REQUEST_BLOCK, !upload)));
    if (upload) {
      units.add(new Unit(Side.CLIENT, data(random, id, true)));
    }
    boolean push = random.nextInt(4) == 0;
    if (push) {
      String promise = "\1" + Frame.number(id + 1) + Frame.REQUEST_BLOCK + "\0";
      units.add(
          new Unit(Side.APP, Frame.of(Frames.PUSH_PROMISE, END_HEADERS | PADDED, id, promise)));
    }
    units.add(new Unit(Side.APP, headers(random, id, Frame.RESPONSE_BLOCK, false)));
    units.add(new Unit(Side.APP, data(random, id, false)));
    units.add(
        switch (random.nextInt(4)) {
          case 0 -> new Unit(Side.APP, data(random, id, true));
          case 1 -> new Unit(Side.APP, headers(random, id, "\0\1a\1b", true));
          case 2 -> new Unit(Side.APP, Frame.reset(id));
          default -> new Unit(Side.CLIENT, Frame.reset(id));
        });
    if (push) {
      units.add(new Unit(Side.APP, Frame.response(id + 1)));
    }
    return units;
  }

  private static String headers(Random random, int id, String block, boolean end) {
    int flags = end ? END_STREAM : 0;
    if (random.nextBoolean()) {
      return Frame.of(Frames.HEADERS, flags | END_HEADERS, id, block);
    }
    return Frame.of(Frames.HEADERS, flags, id, block.substring(0, 1))
        + Frame.of(Frames.CONTINUATION, END_HEADERS, id, block.substring(1));
  }

  /** The payload looks like frames, to catch a scanner that loses its place. */
  private static String data(Random random, int id, boolean end) {
    String payload = Frame.goAway(0).repeat(random.nextInt(3));
    int flags = end ? END_STREAM : 0;
    return random.nextBoolean()
        ? Frame.of(Frames.DATA, flags, id, payload)
        : Frame.of(Frames.DATA, flags | PADDED, id, "\2" + payload + "\0\0");
  }
}
