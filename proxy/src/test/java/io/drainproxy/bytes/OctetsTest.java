package io.drainproxy.bytes;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.netty.buffer.Unpooled;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class OctetsTest {
  private final byte[] bytes = new byte[40];
  private final List<Octets> views;

  OctetsTest() {
    new Random(1).nextBytes(bytes);
    ByteBuffer direct = ByteBuffer.allocateDirect(bytes.length).put(bytes).flip();
    views =
        List.of(
            Octets.of(bytes),
            Octets.of(Unpooled.wrappedBuffer(bytes)),
            Octets.of(Unpooled.wrappedBuffer(direct)));
  }

  @Test
  void everyKindOfBufferReadsAsTheJdksDoes() {
    ByteBuffer expected = ByteBuffer.wrap(bytes);
    for (Octets view : views) {
      for (int at = 0; at <= bytes.length - Long.BYTES; at++) {
        assertThat(view.getByte(at)).isEqualTo(bytes[at]);
        assertThat(view.getUnsignedShort(at)).isEqualTo((int) expected.getChar(at));
        assertThat(view.getInt(at)).isEqualTo(expected.getInt(at));
        assertThat(view.getLong(at)).isEqualTo(expected.getLong(at));
        byte[] copy = new byte[Long.BYTES];
        view.copy(at, copy, 0, copy.length);
        assertThat(copy).isEqualTo(Arrays.copyOfRange(bytes, at, at + Long.BYTES));
      }
    }
  }

  @Test
  void nothingOutsideTheBufferCanBeRead() {
    for (Octets view : views) {
      for (int at : new int[] {Integer.MIN_VALUE, -1, bytes.length, Integer.MAX_VALUE}) {
        assertThatThrownBy(() -> view.getByte(at)).isInstanceOf(IndexOutOfBoundsException.class);
        assertThatThrownBy(() -> view.getLong(at)).isInstanceOf(IndexOutOfBoundsException.class);
      }
      assertThatThrownBy(() -> view.getLong(bytes.length - Long.BYTES + 1))
          .isInstanceOf(IndexOutOfBoundsException.class);
    }
  }
}
