package io.drainproxy.protocol;

import io.drainproxy.bytes.Octets;

/** Takes the bytes for one peer, in order. It keeps no reference to what it is given. */
public interface Sink {
  /** Passes on bytes that the other peer sent. */
  void forward(Octets bytes, int from, int to);

  /** Adds bytes of the proxy's own. */
  void inject(byte[] bytes);
}
