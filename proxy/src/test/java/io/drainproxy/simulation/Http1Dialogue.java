package io.drainproxy.simulation;

import io.drainproxy.protocol.Script;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Random;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Keep-alive and pipelined requests, uploads, probes, long polls and event streams. */
final class Http1Dialogue extends Dialogue {
  private static final Pattern LENGTH = Pattern.compile("Content-Length: (\\d+)");
  private static final Pattern TARGET = Pattern.compile("^\\w+ /(\\w+)/(\\d+) ");
  private static final String LAST_CHUNK = "0\r\n\r\n";

  private final boolean probes = chance(6);
  private final boolean pipelines = chance(4);
  private final int mostCalls = 1 + random.nextInt(pipelines ? 20 : 5);
  private final Deque<String> running = new ArrayDeque<>();
  private int answered;
  private int read;
  private boolean told;
  private Call streaming;

  /** The body that the client holds back until it is told to go on. */
  private String heldBody;

  private boolean continued;

  Http1Dialogue(Random random, End client, End app, Fault fault) {
    super(random, client, app, fault);
  }

  @Override
  void clientActs(boolean mayCall) {
    boolean careless = fault == Fault.IN_PROTOCOL;
    boolean free =
        answered == calls.size() || (pipelines && !calls.getLast().endless && fault != Fault.NONE);
    if (!free
        || calls.size() == mostCalls
        || !chance(pipelines ? 2 : 8)
        || !(careless || (mayCall && !told))) {
      return;
    }
    Call call = newCall();
    String upload = pipelines || careless ? "post" : "expect";
    String kind =
        probes
            ? Script.pick(random, "get", "head")
            : Script.pick(
                random, "get", "get", "post", upload, "chunks", "head", "poll", "feed", "events");
    call.unlisted = kind.equals("events");
    call.endless = kind.equals("poll") || kind.equals("feed") || call.unlisted;
    call.malformed = careless && chance(6);
    String rest =
        " /" + kind + "/" + call.id + " HTTP/1.1\r\n" + (call.malformed ? "Bad : x\r\n" : "");
    rest += probes ? "User-Agent: kube-probe/1.34\r\n" : "";
    String body = payload() + "x";
    heldBody = kind.equals("expect") ? body : null;
    String request =
        switch (kind) {
          case "post" -> "POST" + rest + "Content-Length: " + body.length() + "\r\n\r\n" + body;
          case "expect" ->
              "PUT"
                  + rest
                  + "Expect: 100-continue\r\nContent-Length: "
                  + body.length()
                  + "\r\n\r\n";
          case "chunks" ->
              "PUT" + rest + "Transfer-Encoding: chunked\r\n\r\n" + chunk(body) + LAST_CHUNK;
          case "head" -> "HEAD" + rest + "\r\n";
          default -> "GET" + rest + "\r\n";
        };
    call.knownAt = client.send(request) + 1;
  }

  @Override
  void clientReads() {
    for (String response; answered < calls.size() && (response = takeMessage(client)) != null; ) {
      if (response.startsWith("HTTP/1.1 100")) {
        client.send(heldBody);
        continue;
      }
      Call call = calls.get(answered++);
      told |= response.contains("Connection: close");
      if (response.startsWith("HTTP/1.1 417")) {
        if (!told && client.canSend()) {
          throw new AssertionError("the next request would be taken for the body of " + call);
        }
        call.answer = Call.Answer.WHOLE;
        client.close();
      } else if (response.startsWith("HTTP/1.1 200")) {
        if (!response.contains("Id: " + call.id + "\r\n")) {
          throw new AssertionError("another call's answer for " + call);
        }
        call.answer = call.endless && !call.unlisted ? Call.Answer.ENDING : Call.Answer.WHOLE;
      } else {
        call.answer = response.startsWith("HTTP/1.1 503") ? Call.Answer.ENDING : Call.Answer.ERROR;
      }
    }
  }

  /** Takes a whole message, if one is in. The app marks its answers to HEAD. */
  private static String takeMessage(End end) {
    StringBuilder input = end.input();
    int headEnd = input.indexOf("\r\n\r\n") + 4;
    if (headEnd < 4) {
      return null;
    }
    String head = input.substring(0, headEnd);
    Matcher length = LENGTH.matcher(head);
    int size = headEnd;
    if (head.contains("chunked")) {
      int last = input.indexOf("\n" + LAST_CHUNK, headEnd - 1);
      size = last < 0 ? Integer.MAX_VALUE : last + 1 + LAST_CHUNK.length();
    } else if (length.find() && !head.contains("Bodiless")) {
      size += Integer.parseInt(length.group(1));
    }
    return input.length() < size ? null : end.take(size);
  }

  @Override
  void appReads() {
    for (String request; (request = takeMessage(app)) != null; ) {
      Matcher target = TARGET.matcher(request);
      if (!target.find() || request.contains("Bad")) {
        throw new AssertionError("the app got " + request);
      }
      calls.get(Integer.parseInt(target.group(2))).runs++;
      running.add(target.group(1));
      continued = false;
    }
  }

  @Override
  void appActs() {
    if (!continued && app.input().indexOf("Expect") >= 0 && app.input().indexOf("\r\n\r\n") >= 0) {
      meetExpectation();
    } else if (running.isEmpty() || running.peek().equals("poll") || streaming != null) {
      if (app.sawFin()) {
        app.close();
      } else if (streaming != null && streaming.unlisted && chance(100)) {
        app.send(LAST_CHUNK);
        streaming.answeredAt = app.sent();
        streaming = null;
      } else if (streaming != null && chance(5)) {
        app.send(chunk("data: 1\n") + chunk("\n"));
      }
    } else if (chance(5)) {
      respond(calls.get(read++), running.remove());
    }
  }

  private void meetExpectation() {
    continued = chance(2);
    if (continued) {
      app.send("HTTP/1.1 100 Continue\r\n\r\n");
    } else {
      app.take(app.input().length());
      app.send("HTTP/1.1 417 Expectation Failed\r\nContent-Length: 0\r\n\r\n");
      calls.get(read++).answeredAt = app.sent();
    }
  }

  @Override
  boolean probes() {
    return probes;
  }

  private void respond(Call call, String kind) {
    String head =
        "HTTP/1.1 200 OK\r\nId: " + call.id + "\r\n" + (chance(8) ? "Sloppy : x\r\n" : "");
    String chunked = head + "Transfer-Encoding: chunked\r\n";
    String body = payload();
    if (call.endless) {
      streaming = call;
      app.send(chunked + "Content-Type: text/event-stream\r\n\r\n");
      return;
    }
    if (kind.equals("head")) {
      app.send(head + "Bodiless: 1\r\nContent-Length: 9\r\n\r\n");
    } else if (chance(2)) {
      app.send(chunked + "\r\n" + chunk(body) + LAST_CHUNK);
    } else {
      app.send(head + "Content-Length: " + body.length() + "\r\n\r\n" + body);
    }
    call.answeredAt = app.sent();
  }

  private static String chunk(String payload) {
    return payload.isEmpty()
        ? ""
        : Integer.toHexString(payload.length()) + "\r\n" + payload + "\r\n";
  }
}
