package io.drainproxy.drain;

import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Those who wait for a drain's outcome. A hook holds its container's signal back meanwhile. */
final class Hooks {
  private final Set<Consumer<Outcome>> ofApp = new LinkedHashSet<>();
  private final Set<Consumer<Outcome>> ofSidecar = new LinkedHashSet<>();

  /** What a waiter is told at once. Null while it must wait. */
  private @Nullable Outcome forApp;

  private @Nullable Outcome forSidecar;
  private boolean anyAnswered;
  private boolean appAnswered;

  void await(Consumer<Outcome> waiter, boolean sidecarsOwn) {
    (sidecarsOwn ? ofSidecar : ofApp).add(waiter);
    answer();
  }

  boolean forget(Consumer<Outcome> waiter) {
    return ofApp.remove(waiter) || ofSidecar.remove(waiter);
  }

  /**
   * Lets the app's stop go ahead. The sidecar's own hook delays nobody, and its exit code is the
   * pod's Warning, so it waits on if the app is being stopped and the outcome may still change.
   */
  void release(Outcome outcome, boolean settled) {
    forApp = outcome;
    answer();
    if (settled || !appAnswered) {
      forSidecar = outcome;
      answer();
    }
  }

  private void answer() {
    appAnswered |= forApp != null && !ofApp.isEmpty();
    answer(ofApp, forApp);
    answer(ofSidecar, forSidecar);
  }

  private void answer(Set<Consumer<Outcome>> waiters, @Nullable Outcome outcome) {
    if (outcome != null) {
      List<Consumer<Outcome>> due = List.copyOf(waiters);
      waiters.clear();
      anyAnswered |= !due.isEmpty();
      due.forEach(waiter -> waiter.accept(outcome));
    }
  }

  /** Without a hook, nothing will stop the app. */
  boolean anyAnswered() {
    return anyAnswered;
  }

  boolean appAnswered() {
    return appAnswered;
  }

  /** Later waiters are for the next drain. */
  void rearm() {
    forApp = null;
    forSidecar = null;
    anyAnswered = false;
    appAnswered = false;
  }
}
