package io.drainproxy.benchmarks;

/** Why a run has no figures: a program is missing, or a response failed. */
final class VoidRun extends RuntimeException {
  private static final long serialVersionUID = 1;

  VoidRun(String reason) {
    super(reason);
  }
}
