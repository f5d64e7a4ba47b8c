package io.drainproxy.wire;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.util.ArrayList;
import java.util.List;

/** A conversation with no sockets, fed as the relay feeds it. Bytes are ISO-8859-1 strings. */
final class Tap implements Observer {
  static final int HEAD_LIMIT = 4096;

  final Conversation conversation;
  final List<Refusal> refusals = new ArrayList<>();
  int arrivals;
  int requests;
  int answers;

  private final Record app = new Record();
  private final Record client = new Record();
  private final ByteBuf heldFromClient = Unpooled.buffer();
  private final ByteBuf heldFromApp = Unpooled.buffer();

  private static final class Record implements Sink {
    final StringBuilder text = new StringBuilder();

    @Override
    public void forward(ByteBuf bytes, int from, int to) {
      text.append(Bytes.text(bytes, from, to));
    }

    @Override
    public void inject(byte[] bytes) {
      text.append(new String(bytes, ISO_8859_1));
    }
  }

  Tap() {
    this(false);
  }

  Tap(boolean forwardedFor) {
    this(new Rules(HEAD_LIMIT, forwardedFor, List.of("kube-probe/", "/healthz")));
  }

  Tap(Rules rules) {
    conversation = new Conversation(rules, false, this, app, client);
  }

  Tap client(String bytes) {
    return send(Side.CLIENT, bytes);
  }

  Tap app(String bytes) {
    return send(Side.APP, bytes);
  }

  Tap send(Side side, String bytes) {
    held(side).writeCharSequence(bytes, ISO_8859_1);
    offer(side);
    return settle();
  }

  /** Sends the bytes in pieces of this size. */
  Tap dribble(Side side, String bytes, int size) {
    for (int at = 0; at < bytes.length(); at += size) {
      send(side, bytes.substring(at, Math.min(bytes.length(), at + size)));
    }
    return this;
  }

  Tap urge(Urgency urgency) {
    conversation.urge(urgency);
    return settle();
  }

  Tap silent() {
    conversation.silent();
    return settle();
  }

  Tap end(Side side) {
    ByteBuf rest = held(side);
    conversation.ended(side, rest, rest.readerIndex(), rest.writerIndex());
    rest.clear();
    return settle();
  }

  Tap settle() {
    offer(Side.CLIENT);
    offer(Side.APP);
    return this;
  }

  String toApp() {
    return app.text.toString();
  }

  String toClient() {
    return client.text.toString();
  }

  int inFlight() {
    return conversation.inFlight();
  }

  boolean finished() {
    return conversation.state() == Conversation.State.FINISHED;
  }

  int heldBytes(Side side) {
    return held(side).readableBytes();
  }

  List<Pending> pending() {
    List<Pending> pending = new ArrayList<>();
    conversation.describe(pending::add);
    return pending;
  }

  private ByteBuf held(Side side) {
    return side == Side.CLIENT ? heldFromClient : heldFromApp;
  }

  private void offer(Side side) {
    ByteBuf held = held(side);
    if (held.isReadable()) {
      held.readerIndex(conversation.read(side, held, held.readerIndex(), held.writerIndex()));
      held.discardReadBytes();
    }
  }

  static ByteBuf buffer(String bytes) {
    return Unpooled.copiedBuffer(bytes, ISO_8859_1);
  }

  @Override
  public long now() {
    return 0;
  }

  @Override
  public String clientAddress() {
    return "10.0.0.7";
  }

  @Override
  public void arrived() {
    arrivals++;
  }

  @Override
  public void requested() {
    requests++;
  }

  @Override
  public void answered(Kind kind, long since) {
    answers++;
  }

  @Override
  public void refused(Refusal refusal) {
    refusals.add(refusal);
  }
}
