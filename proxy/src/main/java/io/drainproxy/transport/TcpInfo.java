package io.drainproxy.transport;

import io.netty.channel.ChannelException;
import io.netty.channel.unix.Socket;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.Duration;
import java.util.Arrays;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A socket's {@code tcp_info}. Each thread has one, which the next {@link #of} overwrites. */
final class TcpInfo {
  private static final Logger LOG = LoggerFactory.getLogger(TcpInfo.class);
  private static final ThreadLocal<TcpInfo> OWN = ThreadLocal.withInitial(TcpInfo::new);
  private static final int TCP_INFO = 11;
  private static final int TCP_CLOSE = 7;

  // Offsets in the struct.
  private static final int QUEUED_AT = 24;
  private static final int LAST_ACK_AT = 56;
  private static final int BYTES_ACKED_AT = 120;
  private static final int SEGMENTS_IN_AT = 140;
  private static final int UNSENT_AT = 144;

  private final ByteBuffer bytes =
      ByteBuffer.allocate(UNSENT_AT + Integer.BYTES).order(ByteOrder.nativeOrder());

  private TcpInfo() {}

  /** Asks the kernel. A socket that is not TCP has all zeros. */
  @SuppressWarnings("ByteBufferBackingArray") // The buffer is this class's own.
  static TcpInfo of(Socket socket) {
    TcpInfo info = OWN.get();
    Arrays.fill(info.bytes.array(), (byte) 0);
    try {
      socket.getRawOpt(EpollTransport.SOL_TCP, TCP_INFO, info.bytes.clear());
    } catch (IOException | ChannelException e) {
      LOG.debug("no tcp_info", e);
    }
    return info;
  }

  /** Linux has counted at least the handshake. gVisor leaves these counters at zero. */
  long acknowledged() {
    return bytes.getInt(SEGMENTS_IN_AT) == 0 ? Link.UNKNOWN : bytes.getLong(BYTES_ACKED_AT);
  }

  /** Returns the length of a listener's accept queue. */
  int queued() {
    return bytes.getInt(QUEUED_AT);
  }

  Duration sinceLastAck() {
    return Duration.ofMillis(bytes.getInt(LAST_ACK_AT));
  }

  boolean closed() {
    return bytes.get(0) == TCP_CLOSE;
  }

  /** A connection that was reset has nothing left to send, whatever its counters say. */
  int unsent() {
    return closed() ? 0 : bytes.getInt(UNSENT_AT);
  }
}
