package io.drainproxy.benchmarks;

import java.util.List;
import java.util.stream.Stream;

/** A GET, and the body that the app answers it with. */
record Call(String path, List<String> headers, String answer) {
  static final Call STANDARD = new Call(Load.PATH, Load.HEADERS, App.SMALL_BODY);

  Call with(String header) {
    return new Call(path, Stream.concat(headers.stream(), Stream.of(header)).toList(), answer);
  }

  Call to(String otherPath) {
    return new Call(otherPath, headers, answer);
  }

  byte[] request() {
    return Connections.request(path, headers);
  }
}
