package io.drainproxy.wire;

import io.netty.buffer.ByteBuf;
import java.util.function.Consumer;

/**
 * WebSocket (RFC 6455). A drain sends the client Close 1001 between two messages. The client's
 * reply goes on to the app, which takes it for the start of a handshake; the app's reply to that
 * stops here. So each end sends one Close and gets one.
 */
final class WebSocket extends Protocol {
  private static final byte[] GOING_AWAY = {(byte) 0x88, 2, 0x03, (byte) 0xe9};

  /** The same from a client, whose frames carry a mask; a zero key leaves the payload as it is. */
  private static final byte[] MASKED_GOING_AWAY = {
    (byte) 0x88, (byte) 0x82, 0, 0, 0, 0, 0x03, (byte) 0xe9
  };

  private final Pending description;
  private final Messages client = new Messages();
  private final Messages app = new Messages();
  private boolean closeSent;

  WebSocket(Conversation conversation, Pending description) {
    super(conversation);
    this.description = description;
  }

  @Override
  int fromClient(ByteBuf bytes, int from, int to) {
    int at = from;
    for (int end; conversation.open() && (end = client.advance(bytes, at, to)) > at; at = end) {
      toApp.forward(bytes, at, end);
      urged();
    }
    return at;
  }

  @Override
  int fromApp(ByteBuf bytes, int from, int to) {
    int at = from;
    for (int end; conversation.open() && (end = app.advance(bytes, at, to)) > at; at = end) {
      if (!closeSent) {
        toClient.forward(bytes, at, end);
      }
      urged();
    }
    return at;
  }

  @Override
  void urged() {
    if (client.closed() && app.closed() && (closeSent || conversation.urged(Urgency.LEAVE))) {
      conversation.finish();
    } else if (!closeSent && conversation.urged(Urgency.END_STREAM) && atCleanPoint()) {
      closeSent = true;
      toClient.inject(GOING_AWAY);
    }
  }

  /** A client that is told to close in the middle of sending a message may abandon it. */
  private boolean atCleanPoint() {
    return !app.closing()
        && !client.closing()
        && app.betweenMessages()
        && (client.betweenMessages() || conversation.urged(Urgency.LAST_CALL));
  }

  @Override
  boolean endsOnSilence() {
    return closeSent && (client.closing() || client.betweenMessages());
  }

  /** A client that is not reading never replies, so the app is told in its place. */
  @Override
  void silent() {
    if (!client.closing()) {
      toApp.inject(MASKED_GOING_AWAY);
    }
    conversation.finish();
  }

  @Override
  void appEnded(ByteBuf rest, int from, int to) {
    super.appEnded(rest, from, closeSent ? from : to);
  }

  @Override
  Kind kind() {
    return Kind.WEBSOCKET;
  }

  @Override
  int inFlight() {
    return 1;
  }

  @Override
  void describe(Consumer<Pending> list) {
    list.accept(description);
  }
}
