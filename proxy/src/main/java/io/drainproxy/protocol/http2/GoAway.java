package io.drainproxy.protocol.http2;

import io.drainproxy.bytes.Octets;
import io.drainproxy.exchange.CloseReason;
import io.drainproxy.protocol.Host;
import io.drainproxy.protocol.Urgency;
import java.util.concurrent.ThreadLocalRandom;

/**
 * The two-step farewell of RFC 9113, section 6.8: a warning with a PING, and once its ack shows
 * that no more streams are on their way and the open ones have ended, a final GOAWAY.
 */
final class GoAway {
  private enum Step {
    UNSAID,
    /** The warning is out, and the client may have opened streams before reading it. */
    SAID,
    /** No more streams are expected. */
    HEARD
  }

  /** The client's newest stream. */
  int lastOpened;

  /** The last stream id of the app's own GOAWAY. */
  int lastServed = Frames.HIGHEST_STREAM;

  private final Host host;
  private final Streams streams;
  private Step step = Step.UNSAID;
  private long pingPayload;

  GoAway(Host host, Streams streams) {
    this.host = host;
    this.streams = streams;
  }

  /** Whether the client's frame answers the warning's PING, which the app never sent. */
  boolean takeAck(FrameScanner client, Octets bytes, int at) {
    boolean ack = step == Step.SAID && client.isAckOf(bytes, at, pingPayload);
    step = ack ? Step.HEARD : step;
    return ack;
  }

  /** Takes the next step, if there is one. A frame must be allowed at this point. */
  void advance(boolean clientBetweenFrames) {
    // A client that is sent away before its first request just comes straight back.
    if (step == Step.UNSAID && lastOpened > 0 && host.urged(Urgency.LEAVE)) {
      warn();
    } else if (step != Step.UNSAID) {
      boolean nothingComing = step == Step.HEARD && clientBetweenFrames && !streams.anyUploadLeft();
      if ((nothingComing || host.urged(Urgency.LAST_CALL)) && streams.onlyEndlessLeft()) {
        finish();
      }
    }
  }

  /** Silence stands in for an ack, and for the end of an upload that was already answered. */
  void advanceInSilence() {
    if (step == Step.UNSAID) {
      warn();
    } else {
      finish();
    }
  }

  private void warn() {
    step = Step.SAID;
    pingPayload = ThreadLocalRandom.current().nextLong();
    host.toClient().inject(Frames.goAway(lastServed));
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
