package io.drainproxy.wire;

/** The answers that the proxy gives in the app's place, always to a request that it never ran. */
public enum Refusal {
  BAD_REQUEST("400 Bad Request"),
  HEAD_TIMEOUT("408 Request Timeout"),
  HEAD_TOO_LARGE("431 Request Header Fields Too Large"),
  APP_UNREACHABLE("502 Bad Gateway"),
  MEMORY("503 Service Unavailable");

  private final String status;

  Refusal(String status) {
    this.status = status;
  }

  byte[] response(String cause, boolean withBody) {
    String body = "drain-proxy: " + cause + "\n";
    return Bytes.of(
        "HTTP/1.1 "
            + status
            + "\r\nContent-Type: text/plain\r\nContent-Length: "
            + body.length()
            + "\r\nConnection: close\r\n\r\n"
            + (withBody ? body : ""));
  }

  String usualCause() {
    return switch (this) {
      case BAD_REQUEST -> "the request is malformed";
      case HEAD_TIMEOUT -> "the request head took longer than limits.head-timeout";
      case HEAD_TOO_LARGE -> "the request head is larger than limits.head";
      case APP_UNREACHABLE -> "cannot connect to the app";
      case MEMORY -> "too many unfinished request heads are being held";
    };
  }
}
