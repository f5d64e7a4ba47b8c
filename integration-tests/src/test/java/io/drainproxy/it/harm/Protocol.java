package io.drainproxy.it.harm;

import static io.drainproxy.it.protocols.Http2Frame.ACK;
import static io.drainproxy.it.protocols.Http2Frame.DATA;
import static io.drainproxy.it.protocols.Http2Frame.END_HEADERS;
import static io.drainproxy.it.protocols.Http2Frame.END_STREAM;
import static io.drainproxy.it.protocols.Http2Frame.GOAWAY;
import static io.drainproxy.it.protocols.Http2Frame.HEADERS;
import static io.drainproxy.it.protocols.Http2Frame.PING;
import static io.drainproxy.it.protocols.Http2Frame.RST_STREAM;

import io.drainproxy.it.protocols.Http2Frame;
import io.drainproxy.it.protocols.WebSocketFrame;
import io.drainproxy.it.support.Message;
import io.drainproxy.it.support.Wait;
import io.drainproxy.it.support.Wire;
import java.io.IOException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;

/** How a client makes calls, one at a time, on one connection. A call that is lost throws. */
enum Protocol {
  HTTP1(Protocol::http1),
  HTTP2(Protocol::http2),
  /** An answer that comes as events. */
  EVENTS(Protocol::http1),
  WEBSOCKET(Protocol::webSocket),
  OPAQUE(wire -> () -> !wire.send("\0?").readThrough("\n").equals("bye\n"));

  /** Makes one call, and returns whether the connection may be used again. */
  interface Caller {
    boolean call() throws IOException;
  }

  private static final int SETTINGS = 4;

  private final Function<Wire, Caller> opener;

  Protocol(Function<Wire, Caller> opener) {
    this.opener = opener;
  }

  Caller open(Wire wire) {
    return opener.apply(wire);
  }

  private static Caller http1(Wire wire) {
    return () -> {
      Message answer = wire.exchange(Message.get("/"));
      require(answer.status() == 200 && answer.body().contains("ok"), answer);
      return !answer.saysClose();
    };
  }

  /** As a browser does, it sees a Close that has come before it asks again. */
  private static Caller webSocket(Wire wire) {
    Message accepted = wire.send(WebSocketFrame.HANDSHAKE).readHead();
    return () -> {
      require(accepted.status() == 101, accepted);
      String reply = wire.send(WebSocketFrame.fromClient(WebSocketFrame.TEXT, "?")).read(4);
      require(reply.equals(WebSocketFrame.fromApp(WebSocketFrame.TEXT, "ok")), reply);
      Wait.pause(Clients.THINKING_MILLIS);
      if (wire.input().available() == 0) {
        return true;
      }
      wire.send(WebSocketFrame.fromClient(WebSocketFrame.CLOSE, wire.read(4).substring(2)));
      return false;
    };
  }

  private static Caller http2(Wire wire) {
    wire.send(Http2Frame.PREFACE);
    AtomicInteger streams = new AtomicInteger(-1);
    return () -> {
      int id = streams.addAndGet(2);
      String block = Http2Frame.GET_ROOT + "\u0001\u0003app";
      wire.send(Http2Frame.frame(HEADERS, END_STREAM | END_HEADERS, id, block));
      boolean told = false;
      while (true) {
        Http2Frame frame = Http2Frame.read(wire);
        int type = frame.type();
        boolean flagged = (frame.flags() & (END_STREAM | ACK)) != 0;
        boolean refused = type == GOAWAY && frame.payload().compareTo(Http2Frame.int32(id)) < 0;
        require(type != RST_STREAM && !refused, frame);
        told |= type == GOAWAY;
        if ((type == SETTINGS || type == PING) && !flagged) {
          wire.send(Http2Frame.frame(type, ACK, 0, type == PING ? frame.payload() : ""));
        } else if ((type == DATA || type == HEADERS) && flagged) {
          return !told;
        }
      }
    };
  }

  private static void require(boolean answered, Object got) throws IOException {
    if (!answered) {
      throw new IOException("no answer, but " + got);
    }
  }
}
