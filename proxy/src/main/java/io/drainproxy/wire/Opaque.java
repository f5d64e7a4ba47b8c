package io.drainproxy.wire;

import io.netty.buffer.ByteBuf;
import java.util.function.Consumer;

/**
 * Bytes that cannot be read, such as TLS. The connection is in flight for as long as it is open.
 */
final class Opaque extends Protocol {
  private final long since;
  private boolean arrived;
  private boolean appEnded;

  /** Takes whether the connection has already counted as an arrival. */
  Opaque(Conversation conversation, boolean arrived) {
    super(conversation);
    this.since = observer.now();
    this.arrived = arrived;
  }

  @Override
  int fromClient(ByteBuf bytes, int from, int to) {
    if (!arrived && from < to) {
      arrived = true;
      observer.arrived();
    }
    toApp.forward(bytes, from, to);
    return to;
  }

  @Override
  int fromApp(ByteBuf bytes, int from, int to) {
    toClient.forward(bytes, from, to);
    return to;
  }

  @Override
  long unseen(Side from) {
    return arrived || from == Side.APP ? Long.MAX_VALUE : 0;
  }

  @Override
  void appEnded(ByteBuf rest, int from, int to) {
    toClient.forward(rest, from, to);
    appEnded = true;
  }

  /** A pooled client may not notice for hours that the app has closed. */
  @Override
  void silent() {
    if (appEnded) {
      conversation.finish();
    }
  }

  @Override
  Kind kind() {
    return Kind.OPAQUE;
  }

  @Override
  int inFlight() {
    return 1;
  }

  @Override
  void describe(Consumer<Pending> list) {
    list.accept(new Pending(Kind.OPAQUE, since));
  }
}
