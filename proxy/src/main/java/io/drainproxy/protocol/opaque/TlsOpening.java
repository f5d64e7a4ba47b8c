package io.drainproxy.protocol.opaque;

import io.drainproxy.bytes.Octets;
import io.drainproxy.bytes.TlsRecords;
import io.drainproxy.protocol.Side;

/**
 * Follows the record headers at the start of a TLS connection, where who sent the last bytes says
 * nothing: a TLS 1.3 server sends its session tickets while the first request is already running.
 */
final class TlsOpening {
  private final TlsRecords client = new TlsRecords();
  private final TlsRecords app = new TlsRecords();
  private int clientHandshakeRecords;

  /** In TLS 1.3 the rest of the handshake looks like data, starting with the server's. */
  private boolean disguisedHandshake;

  private boolean clientFinished;
  private int ticketLength;
  private boolean asked;
  private boolean over;

  static boolean opens(Octets bytes, int from, int to) {
    return TlsRecords.mayBeHandshake(bytes.buffer(), from, to);
  }

  void follow(Side sender, Octets bytes, int from, int to) {
    TlsRecords records = sender == Side.CLIENT ? client : app;
    int at = from;
    while (!over && (at = records.nextPayload(bytes.buffer(), at, to)) != TlsRecords.NONE) {
      if (sender == Side.CLIENT) {
        clientRecord();
      } else {
        appRecord();
      }
    }
  }

  private void clientRecord() {
    if (client.type() == TlsRecords.HANDSHAKE) {
      clientHandshakeRecords++;
    } else if (client.type() == TlsRecords.APPLICATION_DATA) {
      asked = clientFinished || !disguisedHandshake;
      clientFinished = true;
      over = ticketLength > 0;
    }
  }

  /** Tickets come right after the client's Finished, and are all of one size. */
  private void appRecord() {
    if (app.type() != TlsRecords.APPLICATION_DATA) {
      return;
    }
    if (!clientFinished) {
      disguisedHandshake = clientHandshakeRecords == 1;
    } else if (disguisedHandshake && (ticketLength == 0 || ticketLength == app.length())) {
      ticketLength = app.length();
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
