package io.drainproxy.app;

import io.drainproxy.config.PortMapping;
import io.drainproxy.config.Settings;
import io.drainproxy.config.UserError;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Where the app is, for each of its ports. Safe for any thread. */
public final class AppAddresses {
  private final List<InetAddress> configured;
  private final Map<PortMapping.Target, AppAddress> addresses = new ConcurrentHashMap<>();

  /**
   * Resolves {@code app.host}.
   *
   * @throws UserError if it is unknown, or leads back to the proxy
   */
  public AppAddresses(Settings settings) {
    this.configured = settings.appHost().map(AppAddresses::resolve).orElse(List.of());
    if (configured.stream().anyMatch(PodAddresses::contains)) {
      settings.requireAppOffOwnPorts();
    }
  }

  public AppAddress of(PortMapping.Target target) {
    return addresses.computeIfAbsent(target, _ -> new AppAddress(target, configured));
  }

  private static List<InetAddress> resolve(String host) {
    try {
      return List.of(InetAddress.getAllByName(host)).stream()
          .map(address -> address.isAnyLocalAddress() ? InetAddress.getLoopbackAddress() : address)
          .toList();
    } catch (UnknownHostException e) {
      throw new UserError("app.host: cannot resolve \"" + host + "\"");
    }
  }
}
