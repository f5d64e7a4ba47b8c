package io.drainproxy.wire;

import io.netty.buffer.ByteBuf;
import java.util.function.Consumer;

/** One protocol's view of a connection. {@link Conversation} documents the methods. */
abstract sealed class Protocol permits Detector, Http1, Http2, WebSocket, Opaque {
  final Conversation conversation;
  final Observer observer;
  final Output toApp;
  final Output toClient;

  Protocol(Conversation conversation) {
    this.conversation = conversation;
    this.observer = conversation.observer;
    this.toApp = conversation.toApp;
    this.toClient = conversation.toClient;
  }

  abstract int fromClient(ByteBuf bytes, int from, int to);

  abstract int fromApp(ByteBuf bytes, int from, int to);

  abstract Kind kind();

  abstract int inFlight();

  abstract void describe(Consumer<Pending> list);

  void clientEnded(ByteBuf rest, int from, int to) {
    toApp.forward(rest, from, to);
  }

  /** The app will send no more. Only a protocol that can live half-closed outlasts that. */
  void appEnded(ByteBuf rest, int from, int to) {
    toClient.forward(rest, from, to);
    conversation.finish();
  }

  /** The conversation's urgency has risen. */
  void urged() {}

  boolean endsOnSilence() {
    return inFlight() == 0;
  }

  void silent() {
    conversation.finish();
  }

  void appUnreachable() {
    conversation.abort();
  }

  boolean paused() {
    return false;
  }

  boolean readingHead() {
    return false;
  }

  /** Gives up on the input that is being held. */
  void release(Refusal reason) {}

  long unseen(Side from) {
    return 0;
  }

  void passed(Side from, int count) {}
}
