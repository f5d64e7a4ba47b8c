package io.drainproxy.tls;

import io.drainproxy.bytes.Octets;
import io.drainproxy.protocol.detect.ClientHello;
import io.drainproxy.protocol.detect.ProxyHeader;
import io.drainproxy.transport.Link;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.io.IOException;
import java.util.Arrays;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;

/**
 * What a client sends before it is answered: perhaps a balancer's PROXY header, and then a hello.
 * All is kept, so that it can still be passed on as it came.
 */
final class FirstBytes {
  /** BoringSSL takes no hello above 16 KiB; browsers send 2 KiB. */
  private static final int MOST = 20 * 1024;

  private byte[] bytes = {};

  /** Reads what has come, and returns false once the client has closed. */
  boolean readFrom(Link client, ByteBuf scratch) throws IOException {
    int count = full() ? 0 : client.read(scratch, MOST - bytes.length);
    if (count > 0) {
      bytes = Arrays.copyOf(bytes, bytes.length + count);
      scratch.getBytes(0, bytes, bytes.length - count, count);
    }
    return count != Link.END;
  }

  boolean full() {
    return bytes.length == MOST;
  }

  /** A balancer may send its header long before its client says anything. */
  boolean clientHasSpoken() {
    return bytes.length > 0 && headerLength() != bytes.length;
  }

  /**
   * Returns the hello, or null while it may still come.
   *
   * @throws SSLException if these bytes are something else
   */
  @Nullable ClientHello hello() throws SSLException {
    int start = headerLength();
    ByteBuf all = Unpooled.wrappedBuffer(bytes);
    ClientHello hello = start < 0 ? null : ClientHello.read(all, start, bytes.length, false);
    if (hello == null && full()) {
      throw new SSLException("the hello is too long");
    }
    return hello;
  }

  byte[] all() {
    return bytes;
  }

  byte[] proxyHeader() {
    return Arrays.copyOf(bytes, headerLength());
  }

  byte[] records() {
    return Arrays.copyOfRange(bytes, headerLength(), bytes.length);
  }

  private int headerLength() {
    return ProxyHeader.length(Octets.of(bytes), 0, bytes.length);
  }
}
