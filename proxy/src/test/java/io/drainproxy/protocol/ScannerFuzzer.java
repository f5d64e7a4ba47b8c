package io.drainproxy.protocol;

import com.code_intelligence.jazzer.api.FuzzedDataProvider;
import io.drainproxy.fake.RelayCleanup;
import io.drainproxy.protocol.http1.EventStreamTest;
import io.drainproxy.protocol.http1.Http1Test;
import io.drainproxy.protocol.http2.Frame;
import io.drainproxy.protocol.websocket.WebSocketTest;
import java.nio.charset.StandardCharsets;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import java.util.regex.Pattern;

/**
 * Feeds a scanner arbitrary bytes and checks what must hold for any input, before a drain and in
 * one. Jazzer drives it from {@code .ci/fuzz}, and {@link GarbagePropertiesTest} with seeded input.
 */
public final class ScannerFuzzer {
  static final int ACTIONS = 12;

  private static final String[] SETTINGS = {"streams.endless=/e"};

  /** For each scanner, a connection that has just reached it. */
  static final Map<String, Supplier<Tap>> STARTS =
      Map.of(
          "detector", () -> new Tap(SETTINGS),
          "http1", () -> new Tap(SETTINGS).client(Http1Test.GET),
          "http2", ScannerFuzzer::http2,
          "headers", ScannerFuzzer::http2,
          "websocket",
              () -> new Tap(SETTINGS).client(WebSocketTest.OFFER).app(WebSocketTest.ACCEPT),
          "events", () -> new Tap(SETTINGS).client(Http1Test.GET).app(EventStreamTest.CHUNKED));

  /** What a drain may add for the client, and what it may then leave out of the app's bytes. */
  private static final Pattern ADDED =
      Pattern.compile(
          String.join(
              "|",
              "Connection: [^\\n]*close\\r\\n",
              "HTTP/1\\.1 503 Service Unavailable\\r\\nRetry-After: 0.*",
              "\\x00\\x00\\x08[\\x06\\x07]\\x00{5}.{8}",
              "\\x00\\x00.[\\x00\\x01][\\x01\\x05].*",
              "\\x88\\x02\\x03\\xe9$"),
          Pattern.DOTALL);

  private static final String WEBSOCKET_CLOSE = "\u0088\u0082\0\0\0\0\u0003\u00e9";

  private static String scanner;

  private final Tap tap;
  private final boolean framesHeaders;
  private final StringBuilder fromClient;
  private final StringBuilder fromApp;
  private int streams;
  private boolean drained;
  private boolean rechunked;

  ScannerFuzzer(String scanner) {
    tap = STARTS.get(scanner).get();
    framesHeaders = scanner.equals("headers");
    fromClient = new StringBuilder(tap.toApp());
    fromApp = new StringBuilder(tap.toClient());
  }

  private static Tap http2() {
    return new Tap(SETTINGS).client(Frame.PREFACE + Frame.settings()).app(Frame.settings());
  }

  public static void fuzzerInitialize(String[] args) {
    scanner = args[0];
  }

  public static void fuzzerTestOneInput(FuzzedDataProvider data) {
    ScannerFuzzer run = new ScannerFuzzer(scanner);
    while (data.remainingBytes() > 0) {
      int action = data.consumeInt(0, ACTIONS - 1);
      byte[] bytes = action < 8 ? data.consumeBytes(data.consumeInt(1, 255)) : new byte[0];
      run.step(action, new String(bytes, StandardCharsets.ISO_8859_1));
    }
    run.finish();
    RelayCleanup.closeAll();
  }

  /** Actions below 8 send the bytes; the others are the steps of a drain. */
  void step(int action, String bytes) {
    drained |= action >= 8;
    switch (action) {
      case 8 -> tap.silent();
      case 9 -> tap.urge(Urgency.LEAVE);
      case 10 -> tap.endStreams();
      case 11 -> tap.urge(Urgency.LAST_CALL).endStreams();
      default -> {
        Side side = action % 2 == 1 ? Side.APP : Side.CLIENT;
        String sent = framesHeaders ? headerFrame(side, bytes) : bytes;
        (side == Side.APP ? fromApp : fromClient).append(sent);
        tap.send(side, sent);
      }
    }
    rechunked |=
        action >= 10 && fromApp.toString().toLowerCase(Locale.ROOT).contains("event-stream");
    require(!tap.results().containsKey("cut"), "nothing throws");
    require(drained || !framesHeaders || !tap.finished(), "no header block ends a connection");
  }

  private String headerFrame(Side side, String block) {
    streams += side == Side.CLIENT ? 1 : 0;
    return Frame.headers(2 * streams - 1, block, false);
  }

  void finish() {
    tap.end(Side.APP).end(Side.CLIENT).pass("1m");
    require(tap.proxy.relay.connectionCount() == 0, "the connection ends");
    require(tap.proxy.ledger.inFlight() == 0, "every exchange has a result");
    require(!tap.results().containsKey("cut"), "nothing throws");
    long results = tap.results().values().stream().mapToLong(count -> count).sum();
    require(results >= tap.requests(), "every request has a result");
    String toApp = tap.toApp().replaceFirst(Pattern.quote(WEBSOCKET_CLOSE) + "\\z", "");
    require(
        fromClient.indexOf(toApp) == 0 || !tap.refusals().isEmpty(),
        "the app gets the client's bytes");
    if (tap.refusals().isEmpty() && !rechunked) {
      require(isPartOf(ADDED.matcher(tap.toClient()).replaceAll("")), "nothing is made up");
    }
    if (!drained
        && tap.refusals().isEmpty()
        && Set.of("delivered").containsAll(tap.results().keySet())) {
      require(
          tap.toClient().contentEquals(fromApp) || tap.client.gotReset,
          "the client gets the app's bytes");
    }
  }

  /** Whether the app sent these bytes, in this order. */
  private boolean isPartOf(String bytes) {
    int at = 0;
    for (int i = 0; i < bytes.length() && at >= 0; i++) {
      at = fromApp.indexOf(bytes.substring(i, i + 1), at);
      at += at < 0 ? 0 : 1;
    }
    return at >= 0;
  }

  private static void require(boolean holds, String rule) {
    if (!holds) {
      throw new IllegalStateException("broken: " + rule);
    }
  }
}
