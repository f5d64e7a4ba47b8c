package io.drainproxy.wire;

import io.netty.buffer.ByteBuf;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Consumer;

/**
 * HTTP/2 (RFC 9113), from frame headers alone. A drain is the two-step GOAWAY of section 6.8: a
 * warning with a PING, and once its ack shows that no more streams are on their way and the open
 * ones have ended, a final one.
 */
final class Http2 extends Protocol {
  static final byte[] PREFACE = Bytes.of("PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n");

  private enum Farewell {
    UNSAID,
    /** The warning goes out at the app's next frame boundary. */
    DUE,
    /** The warning is out, and the client may have opened streams before reading it. */
    SAID,
    /** No more streams are expected. */
    HEARD
  }

  private final Frames client = new Frames();
  private final Frames app = new Frames();
  private final Streams streams;

  private Farewell farewell = Farewell.UNSAID;
  private boolean prefaceSeen;
  private boolean settingsSeen;
  private int lastOpened;

  /** The last stream id of the app's own GOAWAY. */
  private int lastServed = Frames.HIGHEST_STREAM;

  private boolean ackAwaited;
  private long pingPayload;

  Http2(Conversation conversation) {
    super(conversation);
    this.streams =
        new Streams(since -> observer.answered(Kind.HTTP2_STREAM, since), conversation::borrow);
  }

  /** The request that asked for the upgrade is answered on stream 1 (RFC 7540, 3.2). */
  void upgradedFrom(long since) {
    lastOpened = 1;
    streams.open(1, since);
    streams.end(1, Side.CLIENT);
  }

  @Override
  int fromClient(ByteBuf bytes, int from, int to) {
    int at = prefaceSeen ? from : preface(bytes, from, to);
    while (prefaceSeen && at < to && active()) {
      if (!client.inFrame()) {
        if (!client.begin(bytes, at, to)) {
          break;
        }
        if (ackAwaited && client.isAckOf(bytes, at, pingPayload)) {
          // The app never sent this PING, and some servers fail on a stray ack.
          at = client.advance(at, to);
          ackAwaited = false;
          farewell = Farewell.HEARD;
          sayFarewell();
          continue;
        }
        clientFrame(bytes, at);
      }
      at = forward(client, Side.CLIENT, toApp, bytes, at, to);
    }
    return at;
  }

  private int preface(ByteBuf bytes, int from, int to) {
    if (!Bytes.mayStartWith(bytes, from, to, PREFACE)) {
      conversation.becomeOpaque();
    } else if (to - from >= PREFACE.length) {
      prefaceSeen = true;
      toApp.forward(bytes, from, from + PREFACE.length);
      return from + PREFACE.length;
    }
    return from;
  }

  private void clientFrame(ByteBuf bytes, int at) {
    if (client.type == Frames.HEADERS && client.stream > lastOpened && client.stream % 2 == 1) {
      lastOpened = client.stream;
      observer.requested();
      observer.arrived();
      if (lastOpened <= lastServed) {
        open(lastOpened);
      }
    } else if (client.type == Frames.GOAWAY && client.namedStream(bytes, at) >= 0) {
      streams.dropAbove(client.namedStream(bytes, at), Side.APP);
    }
  }

  @Override
  int fromApp(ByteBuf bytes, int from, int to) {
    int at = from;
    while (at < to && active()) {
      if (!app.inFrame()) {
        if (!app.begin(bytes, at, to)) {
          break;
        }
        appFrame(bytes, at);
      }
      at = forward(app, Side.APP, toClient, bytes, at, to);
    }
    return at;
  }

  private void appFrame(ByteBuf bytes, int at) {
    if (app.type == Frames.SETTINGS) {
      settingsSeen = true;
    } else if (!settingsSeen) {
      conversation.becomeOpaque(); // An HTTP/1 server's 400, for one.
    } else if (app.type == Frames.PUSH_PROMISE && app.namedStream(bytes, at) > 0) {
      int promised = app.namedStream(bytes, at);
      open(promised);
      streams.end(promised, Side.CLIENT);
    } else if (app.type == Frames.GOAWAY && app.namedStream(bytes, at) >= 0) {
      lastServed = Math.min(lastServed, app.namedStream(bytes, at));
      streams.dropAbove(lastServed, Side.CLIENT);
    }
  }

  /** Forwards the part of the current frame that is in the range. */
  private int forward(Frames frames, Side sender, Output out, ByteBuf bytes, int at, int to) {
    int end = frames.advance(at, to);
    out.forward(bytes, at, end);
    if (frames.atBoundary() && active()) {
      int ended = frames.takeEndedStream();
      if (ended != 0) {
        streams.end(ended, sender);
      } else if (frames.type == Frames.RST_STREAM) {
        streams.reset(frames.stream);
      }
      sayFarewell();
    }
    return end;
  }

  private void open(int stream) {
    if (!streams.open(stream, observer.now())) {
      conversation.becomeOpaque();
    }
  }

  private boolean active() {
    return conversation.open() && conversation.speaks(this);
  }

  /** Takes the next step of the drain, if there is one and a frame may be put in here. */
  private void sayFarewell() {
    // A client that is sent away before its first request just comes straight back.
    if (farewell == Farewell.UNSAID && lastOpened > 0 && conversation.urged(Urgency.LEAVE)) {
      farewell = Farewell.DUE;
    }
    if (farewell == Farewell.UNSAID || !settingsSeen || !prefaceSeen || !app.atBoundary()) {
      return;
    }
    if (farewell == Farewell.DUE) {
      farewell = Farewell.SAID;
      ackAwaited = true;
      pingPayload = ThreadLocalRandom.current().nextLong();
      toClient.inject(Frames.goAway(lastServed));
      toClient.inject(Frames.ping(pingPayload));
    } else if (conversation.urged(Urgency.LAST_CALL)
        ? streams.inFlight() == 0
        : farewell == Farewell.HEARD && streams.size() == 0 && client.atBoundary()) {
      finish();
    }
  }

  private void finish() {
    toClient.inject(Frames.goAway(Math.min(lastOpened, lastServed)));
    conversation.finish();
  }

  @Override
  void urged() {
    sayFarewell();
  }

  /** Silence stands in for an ack, and for the end of an upload that was already answered. */
  @Override
  void silent() {
    if (!settingsSeen || !prefaceSeen || !app.atBoundary()) {
      conversation.finish();
    } else if (farewell == Farewell.UNSAID) {
      farewell = Farewell.DUE;
      sayFarewell();
    } else {
      finish();
    }
  }

  @Override
  Kind kind() {
    return Kind.HTTP2_STREAM;
  }

  @Override
  int inFlight() {
    return streams.inFlight();
  }

  @Override
  void describe(Consumer<Pending> list) {
    streams.forEachInFlight(since -> list.accept(new Pending(Kind.HTTP2_STREAM, since)));
  }
}
