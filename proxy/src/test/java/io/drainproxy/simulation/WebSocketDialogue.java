package io.drainproxy.simulation;

import io.drainproxy.protocol.websocket.WebSocketTest;
import java.util.Random;

/** A WebSocket whose app echoes, and which either side may close properly. */
final class WebSocketDialogue extends Dialogue {
  private static final int TEXT = 0x81;
  private static final int CLOSE = 0x88;
  private static final String NORMAL = "\u0003\u00e8";

  private final Call call = newCall();
  private boolean clientOpen;
  private boolean appOpen;
  private boolean clientClosing;
  private boolean appClosing;
  private int owed;

  WebSocketDialogue(Random random, End client, End app, Fault fault) {
    super(random, client, app, fault);
    call.endless = true;
    call.knownAt = client.send(WebSocketTest.OFFER) + 1;
  }

  private static String frame(int first, String payload, boolean masked) {
    return ""
        + (char) first
        + (char) (payload.length() | (masked ? 0x80 : 0))
        + (masked ? "\0\0\0\0" : "")
        + payload;
  }

  private static String takeFrame(End end) {
    StringBuilder input = end.input();
    int size =
        input.length() < 2 ? 2 : 2 + (input.charAt(1) & 0x7f) + (input.charAt(1) >= 0x80 ? 4 : 0);
    return input.length() < size ? null : end.take(size);
  }

  private static String takeHead(End end) {
    int blankLine = end.input().indexOf("\r\n\r\n");
    return blankLine < 0 ? "" : end.take(blankLine + 4);
  }

  @Override
  void clientReads() {
    if (!clientOpen && call.answer == Call.Answer.NONE) {
      String head = takeHead(client);
      clientOpen = head.startsWith("HTTP/1.1 101");
      call.answer = head.startsWith("HTTP/1.1 502") ? Call.Answer.ERROR : Call.Answer.NONE;
    }
    for (String frame; clientOpen && (frame = takeFrame(client)) != null; ) {
      if (frame.charAt(0) == CLOSE) {
        call.answer = frame.endsWith(NORMAL) ? Call.Answer.WHOLE : Call.Answer.ENDING;
        sendClose(frame.substring(2));
      } else {
        call.replied++;
      }
    }
  }

  private void sendClose(String code) {
    if (!clientClosing) {
      clientClosing = true;
      client.send(frame(CLOSE, code, true));
    }
  }

  @Override
  void clientActs(boolean mayCall) {
    if (clientOpen && chance(150)) {
      call.cancelled = true;
      sendClose(NORMAL);
    } else if (clientOpen && !clientClosing && chance(6)) {
      call.asked++;
      client.send(frame(TEXT, "ask", true));
    }
  }

  /** A message that comes after the proxy has given the connection up is missed. */
  @Override
  boolean mayHaveExtraExchange() {
    return super.mayHaveExtraExchange() || call.asked > call.askedOfApp;
  }

  @Override
  void appReads() {
    if (!appOpen && !takeHead(app).isEmpty()) {
      appOpen = true;
      call.runs++;
      app.send(WebSocketTest.ACCEPT);
    }
    for (String frame; appOpen && (frame = takeFrame(app)) != null; ) {
      appClosing |= frame.charAt(0) == CLOSE;
      if (frame.charAt(0) == TEXT) {
        owed++;
        call.askedOfApp++;
      }
    }
  }

  @Override
  void appActs() {
    if (appClosing || (appOpen && chance(300))) {
      app.send(frame(CLOSE, NORMAL, false));
      call.answeredAt = app.sent();
      app.halfClose();
    } else if (app.sawFin()) {
      app.close();
    } else if (owed > 0 && chance(2)) {
      owed--;
      app.send(frame(TEXT, "reply", false));
    }
  }
}
