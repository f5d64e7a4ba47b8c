package io.drainproxy.protocol.websocket;

import static org.assertj.core.api.Assertions.assertThat;

import io.drainproxy.exchange.Exchange;
import io.drainproxy.protocol.Script;
import io.drainproxy.protocol.Side;
import io.drainproxy.protocol.Tap;
import io.drainproxy.protocol.Urgency;
import io.drainproxy.protocol.http2.Frame;
import io.netty.channel.embedded.EmbeddedChannel;
import io.netty.handler.codec.http.websocketx.CloseWebSocketFrame;
import io.netty.handler.codec.http.websocketx.WebSocket13FrameDecoder;
import io.netty.handler.codec.http.websocketx.WebSocketFrame;
import io.netty.handler.codec.http.websocketx.WebSocketFrameAggregator;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

public class WebSocketTest {
  public static final String OFFER = "GET /chat HTTP/1.1\r\nUpgrade: websocket\r\n\r\n";
  public static final String ACCEPT =
      "HTTP/1.1 101 Switching Protocols\r\nUpgrade: WebSocket\r\n\r\n";
  private static final String GOING_AWAY = "\u0003\u00e9";
  private static final int FIN = 0x80;
  private static final int COMPRESSED = 0x40;

  private static Tap connected() {
    return new Tap().client(OFFER).app(ACCEPT);
  }

  @Property(seed = "6")
  void eachEndGetsWholeMessagesAndOneClose(@ForAll long seed) {
    Random random = new Random(seed);
    Script script = new Script(random);
    StringBuilder[] sent = {new StringBuilder(), new StringBuilder()};
    for (int count = 1 + random.nextInt(6); count > 0; count--) {
      Side side = random.nextBoolean() ? Side.CLIENT : Side.APP;
      String message = message(random, side);
      script.add(side, message);
      sent[side.ordinal()].append(message);
    }
    Tap tap = connected();
    script.play(tap, Tap::endStreams, () -> {});
    tap.endStreams().urge(Urgency.LAST_CALL);
    tap.client(close(Side.CLIENT, GOING_AWAY));
    assertThat(tap.finished()).isFalse();
    tap.app(close(Side.APP, GOING_AWAY));

    String toClient = tap.toClient().substring(ACCEPT.length());
    assertThat(closeCodes(toClient, false)).containsExactly(1001);
    assertThat(sent[Side.APP.ordinal()]).startsWith(toClient.substring(0, toClient.length() - 4));
    assertThat(tap.toApp())
        .isEqualTo(OFFER + sent[Side.CLIENT.ordinal()] + close(Side.CLIENT, GOING_AWAY));
    assertThat(tap.finished()).isTrue();
  }

  @Example
  void aClientInTheMiddleOfAMessageIsWaitedForUntilTheLastCall() {
    Tap tap = connected().client(frame(Side.CLIENT, 2, "part")).endStreams();
    assertThat(tap.toClient()).isEqualTo(ACCEPT);
    assertThat(tap.urge(Urgency.LAST_CALL).toClient()).endsWith(close(Side.APP, GOING_AWAY));
  }

  @Example
  void theCloseWaitsForTheRepliesThatAreOwedButNotForEver() {
    String ask = frame(Side.CLIENT, FIN | 1, "ask");
    String reply = frame(Side.APP, FIN | 1, "reply");
    Tap tap = connected().client(ask + ask).endStreams(Exchange.EndWanted.WHEN_QUIET).app(reply);
    assertThat(tap.app(reply).toClient())
        .isEqualTo(ACCEPT + reply + reply + close(Side.APP, GOING_AWAY));

    Tap unanswered = connected().client(ask).pass("15s").endStreams(Exchange.EndWanted.WHEN_QUIET);
    assertThat(unanswered.silent().toClient()).isEqualTo(ACCEPT);
    assertThat(unanswered.urge(Urgency.LAST_CALL).silent().results())
        .containsOnlyKeys("unverified");
  }

  @Example
  void aClientThatKeepsAskingGetsTheCloseRightBehindAReply() {
    String ask = frame(Side.CLIENT, FIN | 1, "ask");
    String reply = frame(Side.APP, FIN | 1, "reply");
    String goodbye = close(Side.APP, GOING_AWAY);
    Tap busy = connected().pass("100ms").client(ask).app(reply).pass("90ms");
    assertThat(busy.endStreams(Exchange.EndWanted.WHEN_QUIET).toClient()).endsWith(reply);
    assertThat(busy.client(ask).dribble(Side.APP, reply, 3).toClient())
        .isEqualTo(ACCEPT + reply + reply + goodbye);

    Tap finished = connected().client(ask).app(reply).endStreams(Exchange.EndWanted.WHEN_QUIET);
    assertThat(finished.toClient()).endsWith(reply);
    assertThat(finished.silent().toClient()).endsWith(goodbye);
  }

  @Example
  void anAppThatClosesWithoutACloseFrameHasFailed() {
    assertThat(connected().end(Side.APP).results()).containsOnlyKeys("app_failed");
    assertThat(connected().app(close(Side.APP, "")).results()).containsOnlyKeys("delivered");
    assertThat(connected().client(close(Side.CLIENT, "")).end(Side.APP).results())
        .containsOnlyKeys("client_left");
  }

  @Example
  void theAppIsToldInPlaceOfAClientThatNeverReplies() {
    Tap tap = connected().endStreams().silent();
    assertThat(closeCodes(tap.toApp().substring(OFFER.length()), true)).containsExactly(1001);
    assertThat(tap.finished()).isTrue();
  }

  @Example
  void aHandshakeThatTheAppBeganIsLeftAlone() {
    String appsClose = close(Side.APP, "\u00111");
    Tap tap = connected().app(appsClose).endStreams();
    assertThat(tap.toClient()).isEqualTo(ACCEPT + appsClose);
  }

  /** Has Netty read the messages, which fails on an illegal frame or a message cut short. */
  private static List<Integer> closeCodes(String bytes, boolean masked) {
    int[] unfinished = {0};
    EmbeddedChannel channel =
        new EmbeddedChannel(
            new WebSocket13FrameDecoder(masked, true, 1 << 20),
            new WebSocketFrameAggregator(1 << 20) {
              @Override
              public boolean acceptInboundMessage(Object message) throws Exception {
                boolean part = super.acceptInboundMessage(message);
                unfinished[0] =
                    part ? (((WebSocketFrame) message).isFinalFragment() ? 0 : 1) : unfinished[0];
                return part;
              }
            });
    channel.writeInbound(Tap.buffer(bytes));
    List<Integer> codes = new ArrayList<>();
    for (WebSocketFrame frame; (frame = channel.readInbound()) != null; frame.release()) {
      if (frame instanceof CloseWebSocketFrame close) {
        codes.add(close.statusCode());
      }
    }
    assertThat(unfinished[0]).isZero();
    return codes;
  }

  private static String message(Random random, Side side) {
    int opcode = 2 | (random.nextBoolean() ? COMPRESSED : 0);
    int size = random.nextInt(50) == 0 ? 70_000 : random.nextInt(200);
    String payload = "\u0088".repeat(size);
    if (random.nextBoolean()) {
      return frame(side, FIN | opcode, payload);
    }
    return frame(side, opcode, payload) + frame(side, FIN | 9, "ping") + frame(side, FIN, "end");
  }

  private static String close(Side side, String code) {
    return frame(side, FIN | 8, code);
  }

  private static String frame(Side side, int first, String payload) {
    int mask = side == Side.CLIENT ? 0x80 : 0;
    String size = Frame.number(payload.length());
    String length =
        payload.length() < 126
            ? String.valueOf((char) (mask | payload.length()))
            : payload.length() < 65536
                ? (char) (mask | 126) + size.substring(2)
                : (char) (mask | 127) + "\0\0\0\0" + size;
    return (char) first + length + (mask == 0 ? "" : "\0\0\0\0") + payload;
  }
}
