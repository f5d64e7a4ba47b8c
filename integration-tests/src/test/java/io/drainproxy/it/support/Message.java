package io.drainproxy.it.support;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;

/**
 * An HTTP/1 request or response, one char for each byte.
 *
 * @param head up to and including the empty line
 * @param body without chunk framing
 */
public record Message(String head, String body) {
  public static final String OK = response(200, "ok");
  public static final String CHUNKED = "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n";

  /** Returns the bytes of a response with a Content-Length. */
  public static String response(int status, String body) {
    return "HTTP/1.1 %d Status\r\nContent-Length: %d\r\n\r\n%s"
        .formatted(status, body.length(), body);
  }

  /** Returns the bytes of a request; each header is a line without its end. */
  public static String request(String method, String target, String body, String... headers) {
    StringBuilder text = new StringBuilder(method + " " + target + " HTTP/1.1\r\nHost: app\r\n");
    for (String header : headers) {
      text.append(header).append("\r\n");
    }
    if (!body.isEmpty() || method.equals("POST")) {
      text.append("Content-Length: ").append(body.length()).append("\r\n");
    }
    return text + "\r\n" + body;
  }

  public static String get(String target, String... headers) {
    return request("GET", target, "", headers);
  }

  /** Returns the head of a PUT whose body the test sends itself. */
  public static String upload(String target, long length) {
    return request("PUT", target, "", "Content-Length: " + length);
  }

  public static String chunk(String data) {
    return Integer.toHexString(data.length()) + "\r\n" + data + "\r\n";
  }

  /** Reads a whole message; one that is cut short throws. */
  public static Message read(InputStream in) throws IOException {
    Message start = readHead(in);
    String length = start.header("Content-Length");
    String body = "";
    if (start.header("Transfer-Encoding").contains("chunked")) {
      body = readChunks(in);
    } else if (!length.isEmpty()) {
      body = readExactly(in, Integer.parseInt(length));
    } else if (start.head.matches("(?s)HTTP/1\\.. (?!1|204|304).*")) {
      body = new String(in.readAllBytes(), ISO_8859_1);
    }
    return new Message(start.head, body);
  }

  public int status() {
    return Integer.parseInt(head.substring(9, 12));
  }

  public String method() {
    return head.split(" ", 2)[0];
  }

  public String target() {
    return head.split(" ", 3)[1];
  }

  /** Returns a header's values joined by commas: empty if there are none. */
  public String header(String name) {
    List<String> values =
        head.lines()
            .filter(line -> line.regionMatches(true, 0, name + ":", 0, name.length() + 1))
            .map(line -> line.substring(name.length() + 1).strip())
            .toList();
    return String.join(", ", values);
  }

  public boolean saysClose() {
    return header("Connection").equalsIgnoreCase("close");
  }

  static Message readHead(InputStream in) throws IOException {
    return new Message(readThrough(in, "\r\n\r\n"), "");
  }

  static String readThrough(InputStream in, String end) throws IOException {
    StringBuilder text = new StringBuilder();
    while (text.indexOf(end, text.length() - end.length()) < 0) {
      int next = in.read();
      if (next < 0) {
        throw new EOFException("closed after \"" + text + "\"");
      }
      text.append((char) next);
    }
    return text.toString();
  }

  static String readExactly(InputStream in, int length) throws IOException {
    byte[] bytes = in.readNBytes(length);
    if (bytes.length < length) {
      throw new EOFException("closed after " + bytes.length + " of " + length + " bytes");
    }
    return new String(bytes, ISO_8859_1);
  }

  private static String readChunks(InputStream in) throws IOException {
    StringBuilder body = new StringBuilder();
    for (int size = readChunkSize(in); size > 0; size = readChunkSize(in)) {
      body.append(readExactly(in, size));
      if (!readExactly(in, 2).equals("\r\n")) {
        throw new IOException("a chunk of " + size + " bytes does not end in CRLF");
      }
    }
    String trailer;
    do {
      trailer = readThrough(in, "\r\n");
    } while (!trailer.isBlank());
    return body.toString();
  }

  private static int readChunkSize(InputStream in) throws IOException {
    return Integer.parseInt(readThrough(in, "\r\n").split("[;\r]")[0], 16);
  }
}
