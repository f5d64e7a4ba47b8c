package io.drainproxy.protocol.http2;

import io.drainproxy.bytes.Octets;
import io.drainproxy.exchange.CloseReason;
import io.drainproxy.exchange.Kind;
import io.drainproxy.exchange.Result;
import io.drainproxy.protocol.Host;
import io.drainproxy.protocol.Side;
import io.drainproxy.protocol.Urgency;
import java.util.concurrent.ThreadLocalRandom;

/**
 * Tells an HTTP/2 client to leave. The farewell of RFC 9113, section 6.8, has two steps: a warning
 * with a PING, and a final GOAWAY once the ack shows that no more streams are on their way and the
 * open ones have ended.
 *
 * <p>Several clients fail their open calls on any GOAWAY, and one that reads only during calls
 * finds it in the next. So the warning goes to a client that keeps starting calls, or that answers
 * PINGs while it has none. Any other gets only the final GOAWAY, once it is silent, after which its
 * next call never runs.
 */
final class GoAway {
  private enum Step {
    UNSAID,
    /** A PING is out, to see whether the client reads between its calls. */
    ASKED,
    /** The warning is out, and the client may have opened streams before reading it. */
    SAID,
    /** No more streams are expected. */
    HEARD
  }

  private final Host host;
  private final Streams streams;
  private Step step = Step.UNSAID;
  private long pingPayload;

  /** The client's newest stream. */
  private int lastOpened;

  /** The last stream id of the app's own GOAWAY. */
  private int lastServed = Frames.HIGHEST_STREAM;

  /** Calls begun since the client was due to leave, but for a connection's first. */
  private int lateCalls;

  /**
   * PINGs answered since its last call began. One proves nothing if it followed a response, for the
   * client may have read both at once.
   */
  private int acksBetweenCalls;

  GoAway(Host host, Streams streams) {
    this.host = host;
    this.streams = streams;
  }

  /** Returns whether this is the id of a new stream of the client's. */
  boolean opens(int stream) {
    boolean opens = stream > lastOpened && stream % 2 == 1;
    if (opens) {
      lateCalls += lastOpened > 0 && host.urged(Urgency.LEAVE) ? 1 : 0;
      lastOpened = stream;
      acksBetweenCalls = 0;
    }
    return opens;
  }

  boolean appServes(int stream) {
    return stream <= lastServed;
  }

  void appGoesAway(int last) {
    lastServed = Math.min(lastServed, last);
    streams.failAbove(lastServed, Side.APP);
  }

  boolean warned() {
    return step == Step.SAID || step == Step.HEARD;
  }

  /** Whether the client's frame answers a PING that the app never sent. */
  boolean takeAck(FrameScanner client, Octets bytes, int at) {
    boolean ack =
        step != Step.UNSAID && step != Step.HEARD && client.isAckOf(bytes, at, pingPayload);
    if (ack) {
      acksBetweenCalls = streams.onlyEndlessLeft() ? acksBetweenCalls + 1 : 0;
      step = step == Step.ASKED ? Step.UNSAID : Step.HEARD;
    }
    return ack;
  }

  /** Takes the next step, if there is one. A frame must be allowed at this point. */
  void advance(boolean clientBetweenFrames) {
    if (warned()) {
      boolean nothingComing = step == Step.HEARD && clientBetweenFrames && !streams.anyUploadLeft();
      if ((nothingComing || host.urged(Urgency.LAST_CALL)) && streams.onlyEndlessLeft()) {
        finish();
      }
    } else if (step == Step.UNSAID && host.urged(Urgency.LEAVE)) {
      boolean betweenCalls = streams.onlyEndlessLeft();
      if (lateCalls > 1 || (betweenCalls && (acksBetweenCalls > 1 || streams.anyUnanswered()))) {
        host.toClient().inject(Frames.goAway(lastServed));
        ping(Step.SAID);
      } else if (betweenCalls && lateCalls > 0) {
        ping(Step.ASKED);
      }
    }
  }

  /** Silence stands in for an ack, and for the end of an upload that was already answered. */
  void advanceInSilence() {
    if (step == Step.UNSAID) {
      acksBetweenCalls = 1;
      ping(Step.ASKED);
      return;
    }
    if (step == Step.SAID && lateCalls > 1) { // The warning may have made it drop an answer.
      host.failed(host.begin(Kind.HTTP2_STREAM), Result.UNVERIFIED);
    }
    finish();
  }

  private void ping(Step next) {
    step = next;
    pingPayload = ThreadLocalRandom.current().nextLong();
    host.toClient().inject(Frames.ping(pingPayload));
  }

  /** Nothing of the app's follows the endings, so flow control and HPACK need no repair. */
  private void finish() {
    boolean endless = streams.anyUnanswered();
    streams.endEndless();
    host.toClient().inject(Frames.goAway(Math.min(lastOpened, lastServed)));
    if (step == Step.HEARD) {
      host.close(endless ? CloseReason.STREAMS_ENDED : CloseReason.TOLD_TO_LEAVE);
    } else {
      host.close(CloseReason.IDLE);
    }
  }
}
