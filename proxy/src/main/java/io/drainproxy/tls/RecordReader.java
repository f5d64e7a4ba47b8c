package io.drainproxy.tls;

import io.drainproxy.bytes.TlsRecords;
import io.drainproxy.transport.Link;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import java.io.EOFException;
import java.io.IOException;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;

/** The incoming half of a TLS link. It reads through a shared buffer, and keeps only a surplus. */
final class RecordReader {
  private static final int LEAST_READ = 2048;

  private final Link socket;
  private final Session session;
  private final ByteBuf records;
  private final TlsRecords headers = new TlsRecords();

  /** Read from the socket, and not yet given to the session. */
  private byte @Nullable [] surplus;

  private boolean decryptedWaits;
  private boolean ended;
  private boolean cutShort;
  private @Nullable SSLException failure;

  RecordReader(Link socket, Session session, ByteBuf shared) {
    this.socket = socket;
    this.session = session;
    this.records = shared;
  }

  /** Takes the first bytes of the connection, which have been read already. */
  void begin(byte[] first) {
    follow(records.clear().writeBytes(first));
    surplus = first;
  }

  /** Gives the handshake some input, and returns false if there is none. */
  boolean feedHandshake() throws IOException {
    if (!takeSurplus() && !readSocket(LEAST_READ)) {
      if (ended) {
        throw new EOFException("the connection closed");
      }
      return false;
    }
    session.handshakeFrom(records);
    keepSurplus();
    return true;
  }

  /**
   * As {@link Link#read}. An end or a failure comes only after all that was decrypted before it.
   */
  int read(ByteBuf into, int most) throws IOException {
    int count = 0;
    if (open() && (takeSurplus() || decryptedWaits)) {
      count = decrypt(into, most);
    }
    // What the session holds of a record will come out too, and all of it should fit.
    if (open() && count == 0 && readSocket(Math.max(LEAST_READ, most - headers.arrived()))) {
      count = decrypt(into, most);
    }
    if (count == 0 && failure != null) {
      throw failure;
    }
    return count == 0 && ended ? Link.END : count;
  }

  private boolean open() {
    return !ended && failure == null;
  }

  private int decrypt(ByteBuf into, int most) {
    int at = 0;
    try {
      while (at < most && !ended && (records.isReadable() || decryptedWaits)) {
        int count = session.decrypt(records, into, at, most - at);
        ended = count == Session.CLOSED;
        at += Math.max(count, 0);
        decryptedWaits = at == most && session.hasDecrypted();
      }
    } catch (SSLException e) {
      failure = e;
    }
    if (open()) {
      keepSurplus();
    }
    return at;
  }

  private boolean takeSurplus() {
    records.clear();
    if (surplus != null) {
      records.writeBytes(surplus);
      surplus = null;
    }
    return records.isReadable();
  }

  private void keepSurplus() {
    surplus = records.isReadable() ? ByteBufUtil.getBytes(records) : null;
  }

  private boolean readSocket(int most) throws IOException {
    int count = socket.read(records.clear(), Math.min(most, records.capacity()));
    if (count == Link.END) {
      ended = true;
      cutShort = true;
    }
    follow(records.writerIndex(Math.max(count, 0)));
    return count > 0;
  }

  /** Follows the records' headers, to know when one is only partly there. */
  private void follow(ByteBuf bytes) {
    for (int at = 0; at != TlsRecords.NONE; ) {
      at = headers.nextPayload(bytes, at, bytes.writerIndex());
    }
  }

  /** Whether a read would bring something that the socket will not announce. */
  boolean waiting() {
    return surplus != null || decryptedWaits || !open();
  }

  boolean midRecord() {
    return headers.arrived() > 0 && open();
  }

  /** Whether the input ended without {@code close_notify}. */
  boolean cutShort() {
    return cutShort || failure != null;
  }

  int buffered() {
    int inSession =
        headers.arrived() >= TlsRecords.HEADER || decryptedWaits ? RecordWriter.RECORD : 0;
    return inSession + (surplus == null ? 0 : surplus.length);
  }
}
