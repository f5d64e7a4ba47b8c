package io.drainproxy.wire;

import io.netty.buffer.ByteBuf;
import java.util.List;

/** The settings and limits that the conversations of one event loop share. */
public final class Rules {
  final Allowance allowance = new Allowance();

  private final int headLimit;
  private final boolean forwardedFor;
  private final byte[][] probePaths;
  private final byte[][] probeAgents;

  /** Takes the probes as paths, which start with a slash, and User-Agent prefixes. */
  public Rules(int headLimit, boolean forwardedFor, List<String> probes) {
    this.headLimit = headLimit;
    this.forwardedFor = forwardedFor;
    this.probePaths =
        probes.stream().filter(p -> p.startsWith("/")).map(Bytes::of).toArray(byte[][]::new);
    this.probeAgents =
        probes.stream().filter(p -> !p.startsWith("/")).map(Bytes::lower).toArray(byte[][]::new);
  }

  int headLimit() {
    return headLimit;
  }

  boolean forwardedFor() {
    return forwardedFor;
  }

  boolean isProbePath(ByteBuf bytes, int from, int to) {
    for (byte[] path : probePaths) {
      if (to - from == path.length && Bytes.startsWith(bytes, from, to, path)) {
        return true;
      }
    }
    return false;
  }

  boolean isProbeAgent(ByteBuf bytes, int from, int to) {
    for (byte[] agent : probeAgents) {
      if (Bytes.startsWithLower(bytes, from, to, agent)) {
        return true;
      }
    }
    return false;
  }
}
