package io.drainproxy.protocol.http1;

import io.drainproxy.exchange.CloseReason;
import io.drainproxy.exchange.Exchange;
import io.drainproxy.exchange.Result;
import io.drainproxy.protocol.Host;
import java.util.ArrayDeque;
import org.jspecify.annotations.Nullable;

/** The requests on one connection that await a response, oldest first, and what follows them. */
final class Pipeline {
  static final int DEEPEST = 16;

  /** What of a request changes how its response is read. */
  static final class Request {
    Exchange exchange;
    String method = "";

    /** Whether the response decides what protocol the client's next bytes are in. */
    boolean maySwitch;

    boolean wantsEvents;

    /** Whether the client may be holding its body back until it is told to go on. */
    boolean awaitsContinue;

    private @Nullable Request nextSpare;

    private Request(Exchange exchange) {
      this.exchange = exchange;
    }
  }

  private final Host host;
  private final ArrayDeque<Request> requests = new ArrayDeque<>(2);
  private @Nullable Request spare;

  /** A request whose head is still arriving, or waits its turn. */
  @Nullable Exchange next;

  /** Once set, no later request is forwarded, and the connection ends with the responses due. */
  private @Nullable CloseReason ending;

  /** The proxy's own answer, sent after the responses due. */
  private byte @Nullable [] refusal;

  /** Whether the body of the newest request is still arriving. */
  boolean uploading;

  /** A request that the app has accepted early. It is in flight until its body has passed. */
  private @Nullable Exchange acceptedEarly;

  Pipeline(Host host) {
    this.host = host;
  }

  int size() {
    return requests.size();
  }

  @Nullable Request first() {
    return requests.peekFirst();
  }

  /** Whether the newest request may yet switch the connection's protocol. */
  boolean maySwitch() {
    Request last = requests.peekLast();
    return last != null && last.maySwitch;
  }

  Request add(Exchange exchange, String method) {
    Request request = spare == null ? new Request(exchange) : spare;
    spare = request.nextSpare;
    request.exchange = exchange;
    request.method = method;
    requests.addLast(request);
    return request;
  }

  Exchange removeFirst() {
    Request request = requests.removeFirst();
    request.nextSpare = spare;
    spare = request;
    return request.exchange;
  }

  /** The oldest request has its whole response. An app that accepted it may go on reading it. */
  void answered(boolean accepted) {
    Exchange exchange = removeFirst();
    if (uploading && accepted && requests.isEmpty()) {
      acceptedEarly = exchange;
    } else {
      host.answered(exchange, Result.DELIVERED);
    }
  }

  /** The newest request's body has passed whole, or one of the peers has broken it off. */
  void uploadEnded() {
    uploading = false;
    if (acceptedEarly != null) {
      host.answered(acceptedEarly, Result.DELIVERED);
      acceptedEarly = null;
    }
  }

  boolean idle() {
    return requests.isEmpty() && next == null && acceptedEarly == null;
  }

  Exchange removeLast() {
    return requests.removeLast().exchange;
  }

  /** Whether the oldest request is the only one, with not even a byte of another behind it. */
  boolean nothingFollows() {
    return size() == 1 && next == null && refusal == null;
  }

  boolean ending() {
    return ending != null;
  }

  boolean refusing() {
    return refusal != null;
  }

  void endAfterResponses(CloseReason reason) {
    ending = ending == null ? reason : ending;
  }

  void endWith(byte[] ownAnswer) {
    refusal = ownAnswer;
    endAfterResponses(CloseReason.REFUSED);
  }

  /** Closes the connection if it is ending and every response is out. No upload may be open. */
  void closeIfDone() {
    if (ending != null && requests.isEmpty()) {
      if (refusal != null) {
        host.toClient().inject(refusal);
      }
      host.close(ending);
    }
  }
}
