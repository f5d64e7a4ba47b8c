package io.drainproxy.protocol.http2;

import io.drainproxy.exchange.Exchange;
import io.drainproxy.exchange.Kind;
import io.drainproxy.protocol.Boundaries;
import io.drainproxy.protocol.Host;
import org.jspecify.annotations.Nullable;

/** One open stream: what its headers said, and how it could be given an end. */
final class Stream {
  int id;

  /** Null once the app has ended its side, and wants no more of the request. */
  @Nullable Exchange exchange;

  boolean clientEnded;

  /** Whether the app has ended its side with a success, and may still be reading the request. */
  boolean acceptedEarly;

  @Nullable Stream nextSpare;

  /** Follows the response's data, if it is endless. */
  @Nullable Boundaries messages;

  private boolean grpc;
  private boolean responded;
  private boolean accepted;

  void open(int streamId, Exchange begun) {
    id = streamId;
    exchange = begun;
    clientEnded = false;
    messages = null;
    grpc = false;
    responded = false;
    accepted = false;
    acceptedEarly = false;
  }

  /** Takes the facts of the request's header block. */
  void requested(Exchange request, int facts) {
    grpc = (facts & Field.GRPC) != 0;
    request.setMethod(Field.method(facts));
    request.setProbe((facts & Field.PROBE) != 0);
    request.setListed((facts & Field.LISTED) != 0);
    request.setEndable(true);
  }

  /** Takes the facts of one of the response's header blocks. */
  void responded(int facts, Host host) {
    if (responded || exchange == null || (facts & Field.INTERIM) != 0) {
      return;
    }
    responded = true;
    accepted = !grpc && (facts & Field.DECLINED) == 0;
    boolean openEnded = (facts & (Field.OK | Field.HAS_LENGTH | Field.COMPRESSED)) == Field.OK;
    boolean events = openEnded && (facts & Field.EVENT_STREAM) != 0;
    grpc &= openEnded && (facts & Field.GRPC) != 0;
    exchange.setEndable(grpc || events);
    if (grpc && exchange.listed()) {
      messages = new GrpcBoundaries();
    } else if (events && exchange.repeatable()) {
      exchange.setKind(Kind.EVENT_STREAM);
      messages = host.eventBoundaries();
    }
  }

  /** Whether the rest of the request matters after the response. A gRPC status ends the call. */
  boolean awaitsUpload() {
    return !clientEnded && accepted && messages == null && exchange != null && !exchange.listed();
  }

  /** Whether the stream has been answered, or a drain wants it ended and it can be at once. */
  boolean answeredOrEndable() {
    return exchange == null
        || (exchange.endWanted() != Exchange.EndWanted.NO
            && (!responded || (messages != null && messages.betweenMessages())));
  }

  /** Returns the frame that ends the stream properly. */
  byte[] ending() {
    if (grpc) {
      return Frames.grpcUnavailable(id, responded);
    }
    return responded ? Frames.endOfData(id) : Frames.tryAgain(id);
  }
}
