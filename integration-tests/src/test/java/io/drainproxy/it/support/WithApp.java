package io.drainproxy.it.support;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.concurrent.CompletableFuture;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.AutoClose;

/** For tests that each put a sidecar of their own in front of an {@link HttpApp}. */
public abstract class WithApp {
  protected static final String CLEAN = "drained: clean";
  protected static final String UNVERIFIED = "drained: unverified";
  protected static final String LOSSY = "drained: lossy";
  protected static final String DEADLINE = "drained: deadline";

  @AutoClose protected final HttpApp app = new HttpApp();
  @AutoClose protected final Load load = new Load();
  @AutoClose protected Sidecar sidecar;

  protected void start() {
    start(setup -> setup);
  }

  protected void start(UnaryOperator<SidecarSetup> settings) {
    sidecar = settings.apply(Sidecar.inFrontOf(app.port())).start();
    sidecar.awaitReady();
  }

  /** Makes a request that stays in flight until the app is released. */
  protected CompletableFuture<Message> holdRequest() {
    int earlier = app.received("/held").size();
    CompletableFuture<Message> response = Wait.inBackground(() -> sidecar.get("/held"));
    Wait.until("the app holds a request", () -> app.received("/held").size() > earlier);
    return response;
  }

  /** Stops the app, as the kubelet does once the hook is answered, and returns the report. */
  protected Json stopApp() {
    app.close();
    return sidecar.report();
  }

  /** Checks that a hook is still unanswered a while from now. */
  protected static void assertStaysHeld(CompletableFuture<Message> hook) {
    Wait.pause(1500);
    assertThat(hook).isNotDone();
  }
}
