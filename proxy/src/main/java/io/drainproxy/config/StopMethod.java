package io.drainproxy.config;

import java.util.Optional;
import java.util.regex.Pattern;

/** How the app is stopped once it has nothing left to do. */
public sealed interface StopMethod {
  /** The held hook is answered, and the kubelet signals the container. */
  record Hook() implements StopMethod {}

  /** The proxy signals the process that matches, or else the one that holds the app's port. */
  record BySignal(Signal signal, Optional<Pattern> process) implements StopMethod {}

  /** The proxy POSTs to the app's own shutdown endpoint. */
  record ByUrl(Endpoint endpoint) implements StopMethod {}
}
