package io.drainproxy.protocol.http2;

import io.drainproxy.bytes.Octets;

/** The start of one decoded name or value. */
final class Text {
  static final int LONGEST = 256;

  final byte[] array = new byte[LONGEST];
  final Octets bytes = Octets.of(array);
  int length;
}
