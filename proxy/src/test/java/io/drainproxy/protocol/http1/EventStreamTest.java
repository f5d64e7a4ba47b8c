package io.drainproxy.protocol.http1;

import static io.drainproxy.protocol.http1.Http1Test.GET;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.drainproxy.exchange.Entry;
import io.drainproxy.exchange.Kind;
import io.drainproxy.protocol.Script;
import io.drainproxy.protocol.Side;
import io.drainproxy.protocol.Tap;
import io.drainproxy.protocol.Urgency;
import io.netty.channel.embedded.EmbeddedChannel;
import io.netty.handler.codec.http.FullHttpResponse;
import io.netty.handler.codec.http.HttpObjectAggregator;
import io.netty.handler.codec.http.HttpResponseDecoder;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

public class EventStreamTest {
  private static final String START =
      "HTTP/1.1 200 OK\r\nContent-Type: text/event-stream; charset=utf-8\r\n";
  public static final String CHUNKED = START + "Transfer-Encoding: chunked\r\n\r\n";

  private static Tap listed() {
    return new Tap("streams.endless=/");
  }

  @Example
  void aStreamThatIsNotListedIsNeverGivenAnEnd() {
    Tap tap = new Tap().client(GET).app(CHUNKED).urge(Urgency.LAST_CALL).endStreams().silent();
    assertThat(tap.toClient()).isEqualTo(CHUNKED);
    assertThat(tap.kind()).isEqualTo(Kind.EVENT_STREAM);
  }

  @Property(seed = "7", tries = 500)
  void aStreamEndsCleanlyBetweenEventsWhereverItsChunksEnd(@ForAll long seed) {
    Random random = new Random(seed);
    String newline = Script.pick(random, "\n", "\r\n", "\r");
    List<String> cleanEnds = new ArrayList<>(List.of(""));
    String payload = ": open" + newline;
    for (int count = 0; count < 12; count++) {
      cleanEnds.add(payload);
      payload +=
          Script.pick(random, "data: a\n\n", "id: 1\n: c\ndata\n\n", ":\n").replace("\n", newline);
    }
    cleanEnds.add(payload);
    boolean chunked = random.nextBoolean();
    Tap tap = listed().client(GET).app(chunked ? CHUNKED : START + "\r\n");
    int first = (": open" + newline).length();
    tap.app(chunked ? chunks(random, payload.substring(0, first)) : payload.substring(0, first));
    String rest = payload.substring(first);
    new Script(random)
        .add(Side.APP, chunked ? chunks(random, rest) : rest)
        .play(tap, Tap::endStreams, () -> {});

    assertThat(tap.finished()).isTrue();
    assertThat(bodyOf(tap.toClient(), chunked)).isIn(cleanEnds);
  }

  @Example
  void aSilentStreamEndsAtOnce() {
    Tap tap = listed().client(GET).app(CHUNKED).urge(Urgency.LEAVE);
    assertThat(tap.kind()).isEqualTo(Kind.EVENT_STREAM);
    assertThat(tap.endStreams().toClient()).isEqualTo(CHUNKED + "0\r\n\r\n");
  }

  @Example
  void aStreamThatTheAppEndsInTheMiddleOfAnEventIsStillWhole() {
    Tap tap = listed().client(GET).app(CHUNKED + "2\r\nda\r\n").endStreams();
    assertThat(bodyOf(tap.app("2\r\nta\r\n0\r\n\r\n").toClient(), true)).isEqualTo("data");
    assertThat(tap.inFlight()).isZero();
  }

  @Example
  void aSilentStreamEndsEvenIfItsLastChunkLacksItsLineEnd() {
    Tap tap = listed().client(GET).app(CHUNKED + "9\r\ndata: a\n\n").endStreams();
    assertThat(bodyOf(tap.toClient(), true)).isEqualTo("data: a\n\n");
  }

  @Example
  void aCompressedStreamIsNeverGivenAnEnd() {
    String response =
        START + "Content-Encoding: gzip\r\nTransfer-Encoding: chunked\r\n\r\n2\r\n\n\n\r\n";
    Tap tap = listed().client(GET).app(response).urge(Urgency.LAST_CALL).endStreams().silent();
    assertThat(tap.toClient()).isEqualTo(response);
    assertThat(tap.inFlight()).isOne();
  }

  @Example
  void aStreamThatAnswersAPostIsAnOrdinaryResponse() {
    Tap tap =
        new Tap()
            .client("POST / HTTP/1.1\r\n\r\n")
            .app(CHUNKED)
            .urge(Urgency.LAST_CALL)
            .endStreams();
    assertThat(tap.toClient()).isEqualTo(CHUNKED);
    assertThat(tap.pending()).extracting(Entry::kind).containsExactly(Kind.REQUEST);
  }

  @Example
  void aListedStreamIsEndedWhateverItsMethod() {
    Tap tap = new Tap("streams.endless=/mcp").client("POST /mcp HTTP/1.1\r\n\r\n").app(CHUNKED);
    assertThat(tap.endStreams().results()).containsOnlyKeys("ended");
  }

  @Example
  void aStreamWithARequestBehindItIsWaitedFor() {
    assertThat(listed().client(GET + GET).app(CHUNKED).endStreams().toClient()).isEqualTo(CHUNKED);
  }

  private static String chunks(Random random, String payload) {
    StringBuilder chunks = new StringBuilder();
    for (int at = 0, size; at < payload.length(); at += size) {
      size = Math.min(1 + random.nextInt(25), payload.length() - at);
      chunks.append("%x\r\n%s\r\n".formatted(size, payload.substring(at, at + size)));
    }
    return chunks.toString();
  }

  /** Returns the body as Netty reads it; a chunked one must end by itself. */
  private static String bodyOf(String response, boolean chunked) {
    EmbeddedChannel channel =
        new EmbeddedChannel(new HttpResponseDecoder(), new HttpObjectAggregator(1 << 20));
    channel.writeInbound(Tap.buffer(response));
    if (!chunked) {
      channel.finish();
    }
    FullHttpResponse whole = channel.readInbound();
    assertThat(whole.decoderResult().cause()).isNull();
    String body = whole.content().toString(ISO_8859_1);
    whole.release();
    return body;
  }
}
