package io.drainproxy.admin;

import io.drainproxy.app.App;
import io.drainproxy.config.Settings;
import io.drainproxy.config.WorkCheck;
import io.drainproxy.transport.Transport;
import io.netty.channel.EventLoop;
import java.util.List;
import java.util.concurrent.Executor;

/** Opens the admin and metrics ports. */
public final class Admin {
  private Admin() {}

  /** Listens on both ports, serving them from {@code loop}. */
  public static void start(
      Settings settings,
      Transport transport,
      EventLoop loop,
      Core core,
      App app,
      Executor workers) {
    TrustedCallers trust = new TrustedCallers(settings.trusted(), settings.inPod());
    List<String> checks = settings.work().checks().stream().map(WorkCheck::name).toList();
    AdminEndpoints admin = new AdminEndpoints(core, checks);
    MetricsEndpoints metrics = new MetricsEndpoints(core, app, workers, settings, admin::refused);
    new HttpPort(trust, admin.routes()).bind(transport, loop, "admin.port", settings.adminPort());
    new HttpPort(trust, metrics.routes())
        .bind(transport, loop, "metrics.port", settings.metricsPort());
  }
}
