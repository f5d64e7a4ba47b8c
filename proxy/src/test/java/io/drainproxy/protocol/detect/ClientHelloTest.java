package io.drainproxy.protocol.detect;

import static org.assertj.core.api.Assertions.assertThat;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLParameters;
import org.junit.jupiter.api.Test;

class ClientHelloTest {
  @Test
  void itIsReadOnlyWhenWholeHoweverItIsCutIntoRecords() throws Exception {
    byte[] whole = jdksHello("TLSv1.3", "TLSv1.2");
    for (int size : new int[] {1, 3, 100, whole.length}) {
      ByteBuf records = Unpooled.wrappedBuffer(new byte[6 * whole.length]).clear();
      for (int at = 5; at < whole.length; at += size) {
        assertThat(read(records)).isNull();
        int length = Math.min(size, whole.length - at);
        records.writeBytes(whole, 0, 3).writeShort(length).writeBytes(whole, at, length);
      }

      ClientHello hello = read(records);

      assertThat(hello.serverName()).isEqualTo("shop.example");
      assertThat(hello.protocols()).containsExactly("h2", "http/1.1");
      assertThat(hello.tls13()).isTrue();
      assertThat(hello.tls12Suites()).hasSize(6);
    }
  }

  @Test
  void onlyTheClientsVersionsAreAskedOfTheApp() throws Exception {
    assertThat(read(Unpooled.wrappedBuffer(jdksHello("TLSv1.2"))).tls13()).isFalse();
    assertThat(read(Unpooled.wrappedBuffer(jdksHello("TLSv1.3"))).tls12Suites()).isEmpty();
  }

  @Test
  void aDamagedOneIsRefusedOrYieldsOnlyText() throws Exception {
    byte[] whole = jdksHello("TLSv1.3", "TLSv1.2");
    Random random = new Random(1);
    int refused = 0;
    for (int i = 0; i < 5000; i++) {
      byte[] damaged = whole.clone();
      damaged[random.nextInt(whole.length)] = (byte) random.nextInt();
      try {
        assertThat(String.valueOf(read(Unpooled.wrappedBuffer(damaged)))).matches("[ -~]+");
      } catch (SSLException e) {
        refused++;
      }
    }
    assertThat(refused).isPositive();
  }

  @Test
  void noPartOfOneIsRefusedOrHasAnotherName() throws Exception {
    byte[] whole = jdksHello("TLSv1.3", "TLSv1.2");
    for (int length = 0; length < whole.length; length++) {
      ClientHello part = ClientHello.read(Unpooled.wrappedBuffer(whole), 0, length, true);
      if (part != null) {
        assertThat(part.serverName()).isIn(null, "shop.example");
      }
    }
    assertThat(
            ClientHello.read(Unpooled.wrappedBuffer(whole), 0, whole.length - 10, true)
                .serverName())
        .as("cut in its key share")
        .isEqualTo("shop.example");
  }

  private static ClientHello read(ByteBuf bytes) throws SSLException {
    return ClientHello.read(bytes, 0, bytes.writerIndex(), false);
  }

  private static byte[] jdksHello(String... versions)
      throws GeneralSecurityException, SSLException {
    SSLEngine engine = SSLContext.getDefault().createSSLEngine("shop.example", 443);
    engine.setUseClientMode(true);
    SSLParameters parameters = engine.getSSLParameters();
    parameters.setProtocols(versions);
    parameters.setApplicationProtocols(List.of("\n\n", "h2", "http/1.1").toArray(String[]::new));
    engine.setSSLParameters(parameters);
    ByteBuffer records = ByteBuffer.allocate(engine.getSession().getPacketBufferSize());
    engine.wrap(ByteBuffer.allocate(0), records);
    return Arrays.copyOf(records.array(), records.position());
  }
}
