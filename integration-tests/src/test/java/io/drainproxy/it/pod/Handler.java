package io.drainproxy.it.pod;

import io.drainproxy.it.support.Child;
import io.drainproxy.it.support.Json;
import io.drainproxy.it.support.Message;
import io.drainproxy.it.support.Pod;
import io.drainproxy.it.support.Unchecked;
import io.drainproxy.it.support.Wait;
import io.drainproxy.it.support.Wire;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.time.Duration;

/** What the kubelet does for one probe or hook. It calls from the pod's gateway, as on a bridge. */
record Handler(Json spec, Container container, Network network) {
  /** Returns whether it succeeded within the time. A hook's status code is ignored. */
  boolean run(String userAgent, Duration timeout) {
    if (spec.has("sleep")) {
      Wait.pause(1000L * spec.integer("sleep.seconds", 0));
      return true;
    }
    if (spec.has("exec")) {
      Child command = container.exec(spec.texts("exec.command"));
      return command.exitsWithin(timeout) && command.awaitExit() == 0;
    }
    boolean http = spec.has("httpGet");
    int port = container.port(spec.get(http ? "httpGet.port" : "tcpSocket.port"));
    InetSocketAddress gateway = new InetSocketAddress(Pod.GATEWAY, 0);
    try (Wire wire =
        network.dial(network.outside(), gateway, Network.podAddress(Pod.GATEWAY, port), timeout)) {
      if (!http) {
        return true;
      }
      Unchecked.run(() -> wire.socket().setSoTimeout((int) timeout.toMillis()));
      String path = spec.has("httpGet.path") ? spec.text("httpGet.path") : "/";
      String request =
          Message.get(path, "User-Agent: " + userAgent, "Accept: */*", "Connection: close");
      return wire.exchange(request).status() < 400 || userAgent.startsWith("kube-lifecycle/");
    } catch (UncheckedIOException e) {
      return false;
    }
  }
}
