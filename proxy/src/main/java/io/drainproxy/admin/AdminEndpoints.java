package io.drainproxy.admin;

import static io.netty.handler.codec.http.HttpResponseStatus.CONFLICT;
import static io.netty.handler.codec.http.HttpResponseStatus.FORBIDDEN;
import static io.netty.handler.codec.http.HttpResponseStatus.OK;

import io.drainproxy.app.PodAddresses;
import io.drainproxy.drain.Outcome;
import io.drainproxy.drain.Phase;
import io.drainproxy.drain.Trigger;
import io.drainproxy.log.Faults;
import io.drainproxy.log.ThrottledLog;
import io.drainproxy.report.Json;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.util.NetUtil;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/** {@code /drain}, {@code /resume} and {@code /status}. Anyone may wait; few may start. */
final class AdminEndpoints {
  /** Long enough for the sidecar's exec hook, which starts beside the app's, to get here. */
  private static final long STRANGER_SECONDS = 5;

  private static final String USE_POST = "from inside the pod, only a POST starts a drain";

  private final Core core;
  private final List<String> checks;
  private final ThrottledLog log = new ThrottledLog();
  private long refused;

  AdminEndpoints(Core core, List<String> checks) {
    this.core = core;
    this.checks = checks;
  }

  Map<String, Consumer<Call>> routes() {
    return Map.of("/drain", this::drain, "/resume", this::resume, "/status", this::status);
  }

  /** Returns how many calls have been refused. */
  long refused() {
    return refused;
  }

  private void drain(Call call) {
    if (!call.requireMethod(Set.of(HttpMethod.GET, HttpMethod.POST))) {
      return;
    }
    Consumer<Outcome> waiter =
        outcome -> {
          if (outcome == Outcome.RESUMED) {
            call.answer(CONFLICT, "resumed");
          } else {
            call.answer(OK, "drained: " + outcome.label());
          }
        };
    boolean mayStart = call.trusted() && !mayBeAFetch(call) && !onlyJoins(call);
    Trigger trigger = call.userAgent().startsWith("drain-proxy/") ? Trigger.COMMAND : Trigger.HOOK;
    core.loop()
        .execute(
            () -> {
              core.drain().await(waiter, trigger);
              if (mayStart) {
                core.drain().trigger(trigger);
              }
            });
    call.channel()
        .closeFuture()
        .addListener(_ -> core.loop().execute(() -> core.drain().forget(waiter)));
    if (!mayStart) {
      giveUpUnlessDrainStarts(call, waiter);
    }
  }

  /** The hook of a container that takes no traffic, whose restart is no reason to drain the pod. */
  private static boolean onlyJoins(Call call) {
    return call.query().equals("join");
  }

  /**
   * An app that fetches URLs for its users can be sent here. On the host's network the kubelet
   * calls from the pod's own address too, but a URL cannot give a fetch the kubelet's User-Agent.
   */
  private static boolean mayBeAFetch(Call call) {
    return call.method().equals(HttpMethod.GET)
        && PodAddresses.contains(call.caller())
        && !call.userAgent().startsWith("kube-lifecycle/");
  }

  private void giveUpUnlessDrainStarts(Call call, Consumer<Outcome> waiter) {
    Runnable check =
        () ->
            Faults.watch(
                core.ask(() -> core.drain().phase() == Phase.SERVING && core.drain().forget(waiter))
                    .thenAcceptAsync(
                        unanswered -> {
                          if (unanswered && onlyJoins(call)) {
                            call.answer(OK, "no drain to join");
                          } else if (unanswered) {
                            refuse(call);
                          }
                        },
                        call.channel().eventLoop()));
    Future<?> timer =
        call.channel()
            .eventLoop()
            .schedule(Faults.guard(check), STRANGER_SECONDS, TimeUnit.SECONDS);
    call.channel().closeFuture().addListener(_ -> timer.cancel(false));
  }

  private void resume(Call call) {
    if (requireTrust(call) && call.requireMethod(Set.of(HttpMethod.POST))) {
      Faults.watch(
          core.ask(core.drain()::resume)
              .thenAccept(
                  resumed ->
                      call.answer(
                          resumed ? OK : CONFLICT,
                          resumed ? "serving" : "cannot resume: the proxy has been told to exit")));
    }
  }

  private void status(Call call) {
    if (requireTrust(call) && call.requireMethod(MetricsEndpoints.READS)) {
      Faults.watch(
          core.ask(() -> StatusPage.of(core))
              .thenAcceptAsync(
                  now -> {
                    String json = Json.write(now.status(checks));
                    call.answer(OK, "application/json", json + "\n");
                  },
                  call.channel().eventLoop()));
    }
  }

  private boolean requireTrust(Call call) {
    if (!call.trusted()) {
      refuse(call);
    }
    return call.trusted();
  }

  private void refuse(Call call) {
    refused++;
    String caller = NetUtil.toAddressString(call.caller());
    if (call.trusted()) {
      log.warn("refused GET {} from {}: {}", call.path(), caller, USE_POST);
      call.answer(FORBIDDEN, USE_POST);
      return;
    }
    log.warn(
        "refused {} from {}, which is not trusted; if that is the kubelet, set admin.node-ip or admin.trusted",
        call.path(),
        caller);
    call.answer(FORBIDDEN, caller + " is not trusted");
  }
}
