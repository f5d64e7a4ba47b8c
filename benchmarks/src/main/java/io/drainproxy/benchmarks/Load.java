package io.drainproxy.benchmarks;

import java.io.IOException;
import java.util.List;

/** A client that never retries. */
interface Load {
  String PATH = "/api/v1/orders/48151?expand=items";

  /** What a browser's call looks like after an ingress: about 600 bytes. */
  List<String> HEADERS =
      List.of(
          "User-Agent: Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/140.0.0.0 Safari/537.36",
          "Accept: application/json, text/plain, */*",
          "Accept-Encoding: gzip, deflate, br",
          "Accept-Language: en-GB,en;q=0.9",
          "Referer: https://shop.example.com/account/orders",
          "Authorization: Bearer " + "0123456789abcdef".repeat(6),
          "Traceparent: 00-5d1c0e7a94b34f6e8a20c7b1d9e35f48-3b7e9a1c5d20f864-01",
          "X-Forwarded-For: 203.0.113.24",
          "X-Forwarded-Proto: https");

  Sample run(Target target, int seconds) throws IOException, InterruptedException;
}
