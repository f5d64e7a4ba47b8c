package io.drainproxy.bytes;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.util.internal.PlatformDependent;
import java.nio.ByteOrder;
import org.jspecify.annotations.Nullable;

/**
 * Reads a buffer by index. A {@link ByteBuf} takes several virtual calls for each byte, which only
 * the optimising compiler removes, and a sidecar with little traffic never gets that far. A view is
 * void once its buffer has grown or been released, so none is kept beyond the call that got it.
 */
public final class Octets {
  private static final boolean LITTLE_ENDIAN = ByteOrder.nativeOrder() == ByteOrder.LITTLE_ENDIAN;

  public static final Octets NONE = of(Unpooled.EMPTY_BUFFER);

  private final ByteBuf buffer;
  private final byte @Nullable [] array;
  private final long address;

  /** How many bytes can be read at the address. Any other index is left to the buffer. */
  private final int direct;

  private Octets(ByteBuf buffer, byte @Nullable [] array) {
    boolean addressed =
        LITTLE_ENDIAN
            && PlatformDependent.hasUnsafe()
            && PlatformDependent.isUnaligned()
            && buffer.hasMemoryAddress();
    this.buffer = buffer;
    this.array = array;
    this.address = addressed ? buffer.memoryAddress() : 0;
    this.direct = addressed ? buffer.capacity() : 0;
  }

  public static Octets of(ByteBuf buffer) {
    return new Octets(buffer, null);
  }

  public static Octets of(byte[] bytes) {
    return new Octets(Unpooled.wrappedBuffer(bytes), bytes);
  }

  public ByteBuf buffer() {
    return buffer;
  }

  public byte getByte(int at) {
    return at >= 0 && at < direct ? PlatformDependent.getByte(address + at) : other(at);
  }

  private byte other(int at) {
    return array != null ? array[at] : buffer.getByte(at);
  }

  public int getUnsignedByte(int at) {
    return getByte(at) & 0xff;
  }

  public int getUnsignedShort(int at) {
    return getUnsignedByte(at) << Byte.SIZE | getUnsignedByte(at + 1);
  }

  public int getInt(int at) {
    return getUnsignedShort(at) << Short.SIZE | getUnsignedShort(at + Short.BYTES);
  }

  public long getLong(int at) {
    return Long.reverseBytes(getLongLE(at));
  }

  public long getLongLE(int at) {
    return at >= 0 && at <= direct - Long.BYTES
        ? PlatformDependent.getLong(address + at)
        : buffer.getLongLE(at);
  }

  /** Copies a short range. From a direct buffer, a bulk copy would be a call into the JVM. */
  public void copy(int from, byte[] into, int at, int count) {
    if (array != null) {
      System.arraycopy(array, from, into, at, count);
      return;
    }
    for (int i = 0; i < count; i++) {
      into[at + i] = getByte(from + i);
    }
  }
}
