package io.drainproxy.protocol;

import io.drainproxy.bytes.Octets;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;

/** The settings that the scanners of all connections share. */
public final class Rules {
  private final int headLimit;
  private final boolean forwardedFor;
  private final byte[][] probePaths;
  private final byte[][] probeAgents;
  private final List<String> probeAgentNames;
  private final Consumer<String> probedBy;
  private final int longestProbeAgent;
  private final byte[][] endlessPrefixes;

  /**
   * Takes the probes as paths, which start with a slash, and User-Agent prefixes; and the endless
   * requests as path prefixes. {@code probedBy} hears of each such User-Agent prefix that is seen.
   */
  public Rules(
      int headLimit,
      boolean forwardedFor,
      List<String> probes,
      List<String> endless,
      Consumer<String> probedBy) {
    this.headLimit = headLimit;
    this.forwardedFor = forwardedFor;
    this.probePaths =
        probes.stream().filter(p -> p.startsWith("/")).map(Bytes::of).toArray(byte[][]::new);
    this.probeAgentNames = probes.stream().filter(p -> !p.startsWith("/")).toList();
    this.probeAgents = probeAgentNames.stream().map(Bytes::lower).toArray(byte[][]::new);
    this.probedBy = probedBy;
    this.longestProbeAgent =
        Arrays.stream(probeAgents).mapToInt(agent -> agent.length).max().orElse(0);
    this.endlessPrefixes = endless.stream().map(Bytes::of).toArray(byte[][]::new);
  }

  public int headLimit() {
    return headLimit;
  }

  /** Whether every request must be given its client's address. */
  public boolean forwardedFor() {
    return forwardedFor;
  }

  public boolean isProbePath(Octets bytes, int from, int to) {
    for (byte[] path : probePaths) {
      if (to - from == path.length && Bytes.startsWith(bytes, from, to, path)) {
        return true;
      }
    }
    return false;
  }

  /** Returns how much of a User-Agent {@link #isProbeAgent} needs. */
  public int longestProbeAgent() {
    return longestProbeAgent;
  }

  public boolean isProbeAgent(Octets bytes, int from, int to) {
    for (int at = 0; at < probeAgents.length; at++) {
      if (Bytes.startsWithLower(bytes, from, to, probeAgents[at])) {
        probedBy.accept(probeAgentNames.get(at));
        return true;
      }
    }
    return false;
  }

  /** Takes the path with its query, so that a prefix may name one, as in {@code /jobs?wait}. */
  public boolean isEndless(Octets bytes, int from, int to) {
    for (byte[] prefix : endlessPrefixes) {
      if (Bytes.startsWith(bytes, from, to, prefix)) {
        return true;
      }
    }
    return false;
  }
}
