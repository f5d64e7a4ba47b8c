package io.drainproxy.drain;

/** How much of the pod is known to be stopping. In one drain it only ever widens. */
enum Scope {
  /** Only the app's hook has come, as when it has failed its liveness probe. */
  APP,
  /** The sidecar's own hook has come too. */
  POD,
  /** The sidecar has had its signal, and there is no way back. */
  PROCESS;

  Scope widenedBy(Trigger trigger) {
    return switch (trigger) {
      case HOOK -> this;
      case COMMAND -> this == APP ? POD : this;
      case SIGNAL -> PROCESS;
    };
  }
}
