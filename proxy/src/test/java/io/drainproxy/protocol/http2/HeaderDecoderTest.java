package io.drainproxy.protocol.http2;

import static org.assertj.core.api.Assertions.assertThat;

import io.drainproxy.bytes.Octets;
import io.drainproxy.exchange.Entry;
import io.drainproxy.protocol.Bytes;
import io.drainproxy.protocol.Script;
import io.drainproxy.protocol.Side;
import io.drainproxy.protocol.Tap;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.handler.codec.http2.DefaultHttp2Headers;
import io.netty.handler.codec.http2.DefaultHttp2HeadersEncoder;
import io.netty.handler.codec.http2.Http2Exception;
import io.netty.handler.codec.http2.Http2Headers;
import java.nio.charset.StandardCharsets;
import java.util.Map;
import java.util.Random;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

/** Header blocks from Netty's encoder, read through the relay. */
class HeaderDecoderTest {
  private static Tap connected(String... settings) {
    return new Tap(settings).client(Frame.PREFACE + Frame.settings()).app(Frame.settings());
  }

  @Property(seed = "11", tries = 150)
  void methodsPathsAndProbesAreReadFromAnyEncodingInAnyPieces(@ForAll long seed)
      throws Http2Exception {
    Random random = new Random(seed);
    DefaultHttp2HeadersEncoder encoder =
        new DefaultHttp2HeadersEncoder(
            (_, _) -> random.nextInt(5) == 0, true, 16, random.nextInt(30));
    Tap tap = connected();
    long arrivals = 0;
    for (int id = 1; id < 300; id += 2) {
      if (random.nextInt(60) == 0) {
        encoder.maxHeaderTableSize(random.nextInt(4097));
      }
      String method = Script.pick(random, "GET", "POST", "PUT", "DELETE");
      String path =
          Script.pick(
              random,
              "/",
              "/index.html",
              "/healthz",
              "/p" + random.nextInt(40),
              "/" + "l".repeat(120) + id);
      String agent = Script.pick(random, "curl/8", "kube-probe/1.34 grpc-go/1.72", "g".repeat(400));
      Http2Headers headers =
          new DefaultHttp2Headers(false)
              .method(method)
              .path(path + Script.pick(random, "", "?q=" + id));
      headers
          .add("x-" + random.nextInt(9), "\u00ff~".repeat(random.nextInt(60)))
          .add("user-agent", agent);
      tap.dribble(
          Side.CLIENT, split(random, id, encode(encoder, headers)), 1 + random.nextInt(200));

      boolean probe = path.equals("/healthz") || (agent.startsWith("kube") && method.equals("GET"));
      arrivals += probe ? 0 : 1;
      assertThat(tap.arrivals()).isEqualTo(arrivals);
      assertThat(tap.pending())
          .extracting(entry -> entry.method() + " " + entry.path())
          .containsExactly(method + " " + path);
      tap.client(Frame.reset(id));
    }
  }

  static String encode(DefaultHttp2HeadersEncoder encoder, Http2Headers headers)
      throws Http2Exception {
    ByteBuf block = Unpooled.buffer();
    encoder.encodeHeaders(1, headers, block);
    return block.toString(StandardCharsets.ISO_8859_1);
  }

  /** Returns the block as a padded HEADERS frame with a priority, and a CONTINUATION. */
  private static String split(Random random, int id, String block) {
    int at = random.nextInt(block.length() + 1);
    String first = "\2" + "\0\0\0\0\1" + block.substring(0, at) + "\0\0";
    return Frame.of(Frames.HEADERS, Frame.PADDED | 0x20, id, first)
        + Frame.of(Frames.CONTINUATION, Frame.END_HEADERS, id, block.substring(at));
  }

  @Example
  void everySymbolOfTheHuffmanCodeIsRead() throws Http2Exception {
    DefaultHttp2HeadersEncoder encoder =
        new DefaultHttp2HeadersEncoder((_, _) -> true, true, 16, 0);
    for (char symbol = 0; symbol < 256; symbol++) {
      String value = "0".repeat(20) + symbol + "a";
      String block = encode(encoder, new DefaultHttp2Headers(false).path(value));
      assertThat(block.charAt(1)).as("Huffman-coded").isGreaterThan((char) 0x80);
      Huffman huffman = new Huffman();
      Text text = new Text();
      for (int at = 2; at < block.length(); at++) {
        huffman.add(Octets.of(Bytes.of(block)), at, at + 1, text, 64);
      }
      assertThat(Bytes.text(text.bytes, 0, text.length)).isEqualTo(value);
    }
  }

  @Example
  void aBlockThatCannotBeDecodedCostsOnlyThePaths() {
    String requests =
        Frame.headers(1, "\u00ff\u00ff\u00ff\u00ff\u00ff\u00ff", true) + Frame.request(3);
    Tap tap = connected().client(requests);
    assertThat(tap.pending()).extracting(Entry::path).containsExactly(null, null);
    assertThat(tap.toApp()).endsWith(requests);
    assertThat(tap.app(Frame.response(1) + Frame.response(3)).results())
        .isEqualTo(Map.of("delivered", 2L));
  }

  @Example
  void theClientsAddressIsAppendedToEachRequestButNotToItsTrailers() throws Http2Exception {
    DefaultHttp2HeadersEncoder encoder = new DefaultHttp2HeadersEncoder();
    Tap tap = connected(Tap.FORWARDED_FOR);
    for (int id : new int[] {1, 3}) {
      Http2Headers request = new DefaultHttp2Headers().path("/a").add("x-forwarded-for", "1.1.1.1");
      tap.dribble(Side.CLIENT, split(new Random(id), id, encode(encoder, request)), id);
      tap.client(
          Frame.headers(id, encode(encoder, new DefaultHttp2Headers().add("sum", "1")), true));
    }
    assertThat(Frame.headersIn(tap.toApp().substring(Frame.PREFACE.length())))
        .extracting(headers -> String.join(",", headers.getAll("x-forwarded-for")))
        .containsExactly("1.1.1.1,10.0.0.7", "", "1.1.1.1,10.0.0.7", "");
  }
}
