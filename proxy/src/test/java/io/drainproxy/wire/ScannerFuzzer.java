package io.drainproxy.wire;

import com.code_intelligence.jazzer.api.FuzzedDataProvider;
import java.nio.charset.StandardCharsets;
import java.util.Map;
import java.util.function.Supplier;

/**
 * Feeds a scanner arbitrary bytes and checks what must hold for any input. Jazzer drives it from
 * {@code .ci/fuzz}, and {@link GarbagePropertiesTest} with seeded input.
 */
public final class ScannerFuzzer {
  /** For each scanner, a conversation that has just reached it. */
  static final Map<String, Supplier<Tap>> STARTS =
      Map.of(
          "detector", Tap::new,
          "http1", () -> new Tap().client(Http1Test.GET),
          "http2", () -> new Tap().client(Frame.PREFACE + Frame.settings()).app(Frame.settings()),
          "websocket", () -> new Tap().client(WebSocketTest.OFFER).app(WebSocketTest.ACCEPT),
          "events", () -> new Tap().client(Http1Test.GET).app(EventStreamTest.CHUNKED));

  private static final int MOST_HELD = 16 + 65535;
  private static String scanner;

  private final Tap tap;
  private final StringBuilder fromClient;
  private final StringBuilder fromApp;
  private boolean drained;

  ScannerFuzzer(String scanner) {
    tap = STARTS.get(scanner).get();
    fromClient = new StringBuilder(tap.toApp());
    fromApp = new StringBuilder(tap.toClient());
  }

  public static void fuzzerInitialize(String[] args) {
    scanner = args[0];
  }

  public static void fuzzerTestOneInput(FuzzedDataProvider data) {
    ScannerFuzzer run = new ScannerFuzzer(scanner);
    while (data.remainingBytes() > 0) {
      int action = data.consumeInt(0, 11);
      byte[] bytes = action < 8 ? data.consumeBytes(data.consumeInt(1, 255)) : new byte[0];
      run.step(action, new String(bytes, StandardCharsets.ISO_8859_1));
    }
    run.finish();
  }

  /** Actions below 8 send the bytes; the others are the steps of a drain. */
  void step(int action, String bytes) {
    if (action >= 8) {
      drained = true;
      if (action == 8) {
        tap.silent();
      } else {
        tap.urge(Urgency.values()[action - 8]);
      }
    } else if (action % 2 == 1) {
      fromApp.append(bytes);
      tap.app(bytes);
    } else if (!tap.conversation.paused() || tap.heldBytes(Side.CLIENT) == 0) {
      fromClient.append(bytes);
      tap.client(bytes);
    }
    require(tap.inFlight() == tap.pending().size(), "the count is what is listed");
    require(tap.heldBytes(Side.CLIENT) <= MOST_HELD, "the client's held bytes are bounded");
    require(tap.heldBytes(Side.APP) <= Tap.HEAD_LIMIT, "the app's held bytes are bounded");
  }

  void finish() {
    boolean open = tap.conversation.state() == Conversation.State.OPEN;
    tap.end(Side.APP).end(Side.CLIENT).silent();
    require(tap.inFlight() == 0, "the count ends at zero");
    if (!drained && tap.refusals.isEmpty()) {
      require(open, "only a drain or a refusal ends a connection");
      require(tap.toClient().contentEquals(fromApp), "the client gets the app's bytes");
      require(fromClient.indexOf(tap.toApp()) == 0, "the app gets the client's bytes");
    }
  }

  private static void require(boolean holds, String rule) {
    if (!holds) {
      throw new IllegalStateException("broken: " + rule);
    }
  }
}
