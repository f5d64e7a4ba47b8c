package io.drainproxy.benchmarks;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * The headers and sizes that the loads use: the standard ones, or others drawn from a seed.
 *
 * @param calls are made in turn
 * @param messageBytes is for a WebSocket's message and a gRPC request
 */
record Inputs(
    long seed,
    List<Call> calls,
    List<String> responseHeaders,
    int largeBytes,
    int cookieBytes,
    int chunkBytes,
    int messageBytes) {
  static final Inputs STANDARD =
      new Inputs(
          0,
          List.of(Call.STANDARD),
          List.of(
              "Cache-Control: private, max-age=0, must-revalidate",
              "Vary: Accept-Encoding, Origin",
              "X-Content-Type-Options: nosniff",
              "X-Request-Id: 7f3c1a52-9be4-4d0a-8c61-2f5e7b90d3aa"),
          App.LARGE_BODY,
          8000,
          64,
          100);

  private static final int CALLS = 17;
  private static final String LETTERS = "abcdefghijklmnopqrstuvwxyz";
  private static final String TOKEN = LETTERS + "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_";

  /** Seed 0 gives the standard inputs. */
  static Inputs of(long seed) {
    if (seed == 0) {
      return STANDARD;
    }
    // Random's first values hardly differ between small seeds, unless those are spread out.
    Random random = new Random(seed * 0x9E3779B97F4A7C15L);
    return new Inputs(
        seed,
        IntStream.range(0, CALLS).mapToObj(number -> call(random, number)).toList(),
        headers(random, STANDARD.responseHeaders),
        size(random, App.LARGE_BODY / 2, App.LARGE_BODY * 2),
        size(random, 4000, 11_000),
        size(random, 16, 256),
        size(random, 20, 125));
  }

  List<Call> callsWith(String header) {
    return calls.stream().map(call -> call.with(header)).toList();
  }

  List<Call> downloads() {
    return calls.stream().map(call -> call.to("/download")).toList();
  }

  /** Returns characters such as a token or an id has. */
  static String token(Random random, int length) {
    return text(random, TOKEN, length);
  }

  private static Call call(Random random, int number) {
    return new Call(
        "/"
            + token(random, size(random, 3, 60))
            + "/"
            + number
            + "?q="
            + token(random, size(random, 1, 80)),
        headers(random, Load.HEADERS),
        "{\"note\":\"" + token(random, size(random, 20, 3900)) + "\"}");
  }

  /** Most of the usual headers and a few unknown ones, in any order. */
  private static List<String> headers(Random random, List<String> usual) {
    List<String> headers = new ArrayList<>(usual);
    Collections.shuffle(headers, random);
    headers.subList(0, random.nextInt(usual.size() / 2 + 1)).clear();
    for (int more = random.nextInt(10); more > 0; more--) {
      headers.add(
          "x-"
              + text(random, LETTERS, size(random, 4, 24))
              + ": "
              + token(random, size(random, 2, 250)));
    }
    Collections.shuffle(headers, random);
    return headers;
  }

  /** Each doubling between the two is as likely as any other. */
  private static int size(Random random, int least, int greatest) {
    return (int) Math.exp(random.nextDouble(Math.log(least), Math.log(greatest)));
  }

  private static String text(Random random, String alphabet, int length) {
    return random
        .ints(length, 0, alphabet.length())
        .mapToObj(index -> alphabet.substring(index, index + 1))
        .collect(Collectors.joining());
  }
}
