package io.drainproxy.protocol.opaque;

import io.drainproxy.bytes.Octets;
import io.drainproxy.protocol.Side;

/**
 * Follows the record headers at the start of a TLS connection, where who sent the last bytes says
 * nothing: a TLS 1.3 server sends its session tickets while the first request is already running.
 */
final class TlsOpening {
  private static final int HEADER_LENGTH = 5;
  private static final int HANDSHAKE = 22;
  private static final int APPLICATION_DATA = 23;

  /** One direction's records. */
  private static final class Records {
    private int headerBytes;
    private int type;
    private int length;
    private int remaining;
  }

  private final Records client = new Records();
  private final Records app = new Records();
  private int clientHandshakeRecords;

  /** In TLS 1.3 the rest of the handshake looks like data, starting with the server's. */
  private boolean disguisedHandshake;

  private boolean clientFinished;
  private int ticketLength;
  private boolean asked;
  private boolean over;

  static boolean opens(Octets bytes, int from, int to) {
    return bytes.getByte(from) == HANDSHAKE && (to - from == 1 || bytes.getByte(from + 1) == 3);
  }

  void follow(Side sender, Octets bytes, int from, int to) {
    Records records = sender == Side.CLIENT ? client : app;
    for (int at = from; at < to && !over; ) {
      if (records.remaining > 0) {
        int skipped = Math.min(records.remaining, to - at);
        records.remaining -= skipped;
        at += skipped;
        continue;
      }
      int b = bytes.getUnsignedByte(at++);
      records.type = records.headerBytes == 0 ? b : records.type;
      records.length = (records.length << Byte.SIZE | b) & 0xffff;
      if (++records.headerBytes == HEADER_LENGTH) {
        records.headerBytes = 0;
        records.remaining = records.length;
        if (sender == Side.CLIENT) {
          clientRecord();
        } else {
          appRecord();
        }
      }
    }
  }

  private void clientRecord() {
    if (client.type == HANDSHAKE) {
      clientHandshakeRecords++;
    } else if (client.type == APPLICATION_DATA) {
      asked = clientFinished || !disguisedHandshake;
      clientFinished = true;
      over = ticketLength > 0;
    }
  }

  /** Tickets come right after the client's Finished, and are all of one size. */
  private void appRecord() {
    if (app.type != APPLICATION_DATA) {
      return;
    }
    if (!clientFinished) {
      disguisedHandshake = clientHandshakeRecords == 1;
    } else if (disguisedHandshake && (ticketLength == 0 || ticketLength == app.length)) {
      ticketLength = app.length;
    } else {
      over = true;
    }
  }

  /** Whether the tickets are past, from when on the last to send is the last to speak. */
  boolean over() {
    return over;
  }

  /** Whether the client has sent real data. */
  boolean asked() {
    return asked;
  }
}
