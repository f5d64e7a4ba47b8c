package io.drainproxy.simulation;

import io.drainproxy.protocol.http2.Frame;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;

/** Interleaved streams and gRPC watches, with resets from either side. */
final class Http2Dialogue extends Dialogue {
  private static final int DATA = 0;
  private static final int HEADERS = 1;
  private static final int PING = 6;
  private static final int GOAWAY = 7;
  private static final int FRAME_HEADER = 9;
  private static final String GRPC = "\u000f\u0010\u0010application/grpc";

  private final int mostCalls = 1 + random.nextInt(8);
  private final List<Call> running = new ArrayList<>();
  private int ackEnd = Integer.MAX_VALUE;
  private boolean warningAcked;
  private final List<Call> watching = new ArrayList<>();
  private boolean told;
  private boolean prefaceRead;

  Http2Dialogue(Random random, End client, End app, Fault fault) {
    super(random, client, app, fault);
    client.send(Frame.PREFACE + Frame.settings());
    if (app != null) {
      app.send(Frame.settings());
    }
  }

  private static int streamOf(Call call) {
    return 2 * call.id + 1;
  }

  private static List<Frame> takeFrames(End end) {
    List<Frame> frames = Frame.parse(end.input().toString());
    frames.forEach(frame -> end.take(FRAME_HEADER + frame.payload().length()));
    return frames;
  }

  @Override
  void clientActs(boolean mayCall) {
    boolean careless = fault == Fault.IN_PROTOCOL;
    if (careless && !calls.isEmpty() && chance(30) && calls.getLast().answer == Call.Answer.NONE) {
      calls.getLast().cancelled = true;
      client.send(Frame.reset(streamOf(calls.getLast())));
    } else if (calls.size() < mostCalls && chance(6) && (careless || (mayCall && !told))) {
      Call call = newCall();
      call.endless = chance(5);
      String path = (call.endless ? "/poll/" : "/call/") + call.id;
      String block = "\u0083\u0004" + (char) path.length() + path + GRPC;
      call.knownAt = client.send(Frame.headers(streamOf(call), block, false)) + FRAME_HEADER;
      client.send(Frame.of(DATA, Frame.END_STREAM, streamOf(call), payload()));
    }
  }

  @Override
  void clientReads() {
    warningAcked |= !client.socket.gotFin && client.readByProxy() >= ackEnd;
    for (Frame frame : takeFrames(client)) {
      told |= frame.type() == GOAWAY;
      if (frame.type() == PING) {
        client.send(Frame.of(PING, 1, 0, frame.payload()));
        ackEnd = told ? client.sent() : ackEnd;
      } else if (frame.type() <= HEADERS && (frame.flags() & Frame.END_STREAM) != 0) {
        boolean unavailable = frame.payload().contains("grpc-status\00214");
        calls.get(frame.stream() / 2).answer = unavailable ? Call.Answer.ENDING : Call.Answer.WHOLE;
      }
    }
  }

  @Override
  void appReads() {
    if (!prefaceRead && app.input().length() >= Frame.PREFACE.length()) {
      prefaceRead = app.take(Frame.PREFACE.length()).equals(Frame.PREFACE);
    }
    for (Frame frame : prefaceRead ? takeFrames(app) : List.<Frame>of()) {
      if (frame.type() == PING) {
        throw new AssertionError("the app got the ack of a PING that it never sent");
      }
      if (frame.type() == HEADERS) {
        calls.get(frame.stream() / 2).runs++;
        running.add(calls.get(frame.stream() / 2));
      }
    }
  }

  @Override
  void appActs() {
    if (!running.isEmpty() && chance(4)) {
      respond(running.remove(random.nextInt(running.size())));
    } else if (running.isEmpty() && app.sawFin()) {
      app.close();
    } else if (!watching.isEmpty() && chance(5)) {
      int stream = streamOf(watching.get(random.nextInt(watching.size())));
      app.send(Frame.of(DATA, 0, stream, "\0\0\0\0\2a") + Frame.of(DATA, 0, stream, "b"));
    }
  }

  @Override
  boolean warned() {
    return client.socket.everWritten().contains(Frame.goAway(Integer.MAX_VALUE));
  }

  /**
   * Until the preface is whole, it looks like the start of a request. A client that falls silent on
   * the warning is counted once more, as unverified.
   */
  @Override
  boolean mayHaveExtraExchange() {
    return app == null
        || ((appFailed || appStopped || clientLeft) && !prefaceRead)
        || (warned() && !warningAcked);
  }

  private void respond(Call call) {
    if (fault == Fault.IN_PROTOCOL && chance(6)) {
      call.refusedByApp = true;
      app.send(Frame.reset(streamOf(call)));
      return;
    }
    app.send(Frame.headers(streamOf(call), Frame.RESPONSE_BLOCK + GRPC, false));
    if (call.endless) {
      watching.add(call);
    } else {
      app.send(Frame.of(DATA, Frame.END_STREAM, streamOf(call), payload()));
      call.answeredAt = app.sent();
    }
  }
}
