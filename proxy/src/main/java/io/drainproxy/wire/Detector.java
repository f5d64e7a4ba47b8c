package io.drainproxy.wire;

import io.netty.buffer.ByteBuf;
import java.util.function.Consumer;

/**
 * Picks the protocol from the first bytes. Until they look like a request it forwards them as they
 * come, so that no peer waits for it, and leaves them unconsumed for the protocol that it picks.
 */
final class Detector extends Protocol {
  private static final byte[] PROXY_V1 = Bytes.of("PROXY ");
  private static final int PROXY_V2_FIXED_LENGTH = 16;
  private static final int LONGEST_METHOD = 32;
  private static final int LONGEST_GREETING = 1024;

  /** Which part of the first line is read next. */
  private enum Next {
    BLANK_LINES,
    METHOD,
    TARGET,
    /** The rest of a line that began like a request: a word, then a word with a slash. */
    PATH,
    OTHER
  }

  private Next next = Next.BLANK_LINES;
  private int scanned;
  private int lineStart;
  private long since;
  private boolean holding;

  Detector(Conversation conversation) {
    super(conversation);
  }

  @Override
  int fromClient(ByteBuf bytes, int from, int to) {
    if (from == to) {
      return to;
    }
    if (!holding) {
      holding = true;
      since = observer.now();
    }
    if (Bytes.mayStartWith(bytes, from, to, ProxyHeader.SIGNATURE)) {
      int length = PROXY_V2_FIXED_LENGTH;
      if (to - from >= length) {
        length += bytes.getUnsignedShort(from + length - Short.BYTES);
      }
      return to - from < length ? undecided(bytes, from, to) : skipPrefix(bytes, from, length);
    }
    if (Bytes.mayStartWith(bytes, from, to, Http2.PREFACE)) {
      if (to - from < Http2.PREFACE.length) {
        return undecided(bytes, from, to);
      }
      conversation.become(new Http2(conversation));
      return from;
    }
    return firstLine(bytes, from, to);
  }

  private int firstLine(ByteBuf bytes, int from, int to) {
    for (; from + scanned < to; scanned++) {
      byte b = bytes.getByte(from + scanned);
      if (b == '\n' && next.compareTo(Next.TARGET) >= 0) {
        return wholeLine(bytes, from);
      }
      if (!accepts(b)) {
        conversation.become(new Opaque(conversation, false));
        return from;
      }
    }
    if (scanned > conversation.rules.headLimit()) {
      release(Refusal.HEAD_TOO_LARGE);
      return from;
    }
    return undecided(bytes, from, to);
  }

  /** Moves along the line, and returns whether it can still be a request line. */
  private boolean accepts(byte b) {
    if (next == Next.BLANK_LINES) {
      if (b == '\r' || b == '\n' || Bytes.isBlank(b)) {
        return true;
      }
      next = Next.METHOD;
      lineStart = scanned;
    }
    if (next == Next.METHOD) {
      if (Bytes.isBlank(b)) {
        next = Next.TARGET;
        return true;
      }
      return StartLine.isMethodByte(b) && scanned - lineStart < LONGEST_METHOD;
    }
    if (next == Next.TARGET && (b == '/' || b == ' ')) {
      next = b == '/' ? Next.PATH : Next.OTHER;
    }
    return next == Next.PATH || b < 0 || b >= ' ' || b == '\r' || b == '\t';
  }

  private int wholeLine(ByteBuf bytes, int from) {
    int end = from + scanned;
    if (StartLine.claimsHttp1(bytes, from + lineStart, end)) {
      conversation.become(new Http1(conversation, since));
    } else if (Bytes.startsWith(bytes, from, end, PROXY_V1)) {
      return skipPrefix(bytes, from, scanned + 1);
    } else {
      conversation.become(new Opaque(conversation, false));
    }
    return from;
  }

  /** Passes a PROXY protocol header on, and starts again after it. */
  private int skipPrefix(ByteBuf bytes, int from, int length) {
    toApp.forward(bytes, from, from + length);
    conversation.become(new Detector(conversation));
    return from + length;
  }

  /** Part of a path is not sent ahead: if the request were refused, an app might run that part. */
  private int undecided(ByteBuf bytes, int from, int to) {
    if (next != Next.PATH) {
      toApp.forwardAhead(bytes, from, to);
    }
    return from;
  }

  /** An HTTP/2 server may send its SETTINGS unasked; any other app that speaks first is opaque. */
  @Override
  int fromApp(ByteBuf bytes, int from, int to) {
    if (to - from <= LONGEST_GREETING && Frames.mayBeFirstSettings(bytes, from, to)) {
      toClient.forwardAhead(bytes, from, to);
    } else {
      conversation.become(new Opaque(conversation, false));
    }
    return from;
  }

  @Override
  void clientEnded(ByteBuf rest, int from, int to) {
    super.clientEnded(rest, from, next == Next.PATH ? from : to);
    holding = false;
  }

  /** An app that half-closes before anything is said may still be listening. */
  @Override
  void appEnded(ByteBuf rest, int from, int to) {
    if (next == Next.PATH) {
      super.appEnded(rest, from, to);
    } else {
      conversation.become(new Opaque(conversation, false)).appEnded(rest, from, to);
    }
  }

  /** Whether the answer is a 502 or a reset depends on what the client goes on to say. */
  @Override
  void appUnreachable() {}

  @Override
  boolean readingHead() {
    return holding;
  }

  @Override
  void release(Refusal reason) {
    if (next == Next.PATH) {
      conversation.become(new Http1(conversation, since)).release(reason);
    } else {
      conversation.become(new Opaque(conversation, false));
    }
  }

  @Override
  Kind kind() {
    return Kind.REQUEST;
  }

  @Override
  int inFlight() {
    return holding ? 1 : 0;
  }

  @Override
  void describe(Consumer<Pending> list) {
    if (holding) {
      list.accept(new Pending(Kind.REQUEST, since));
    }
  }
}
