package io.drainproxy.it.support;

import java.util.List;

/** A pod's network and its node's. The node is the pod's gateway, and has further addresses. */
public final class Pod implements AutoCloseable {
  public static final String ADDRESS = "192.0.2.2";
  public static final String ADDRESS_V6 = "2001:db8::2";
  public static final String GATEWAY = "192.0.2.1";
  public static final String NODE = "192.0.2.10";
  public static final String OTHER_POD = "192.0.2.20";
  public static final String OTHER_POD_V6 = "2001:db8::20";

  private final String curl = Needs.program("curl");
  private final Namespace inside;
  private final Namespace outside;

  public Pod() {
    this(Namespace.create());
  }

  public Pod(Namespace inside) {
    this.inside = inside;
    this.outside = inside.neighbour("eth0");
    inside.ip("address add " + ADDRESS + "/24 dev eth0");
    inside.ip("address add " + ADDRESS_V6 + "/64 dev eth0 nodad");
    inside.ip("route add default via " + GATEWAY);
    for (String address : List.of(GATEWAY, NODE, OTHER_POD)) {
      outside.ip("address add " + address + "/24 dev eth0");
    }
    outside.ip("address add " + OTHER_POD_V6 + "/64 dev eth0 nodad");
  }

  public Namespace inside() {
    return inside;
  }

  public Namespace outside() {
    return outside;
  }

  /** Starts an app that answers each request with the address that it sees calling. */
  public Child startApp(String host, int port) {
    String script = Project.resource("apps/caller.py");
    return Child.start(inside.enter(), Needs.program("python3"), script, host, port)
        .awaitOutput("listening");
  }

  public Sidecar start(SidecarSetup setup) {
    return setup
        .env("KUBERNETES_SERVICE_HOST", "192.0.2.254")
        .command(inside.enter(), Project.LAUNCHER)
        .start();
  }

  /** GETs from an address outside the pod, and returns the body followed by the status code. */
  public String getFrom(String source, int port, String path) {
    String host = source.contains(":") ? "[" + ADDRESS_V6 + "]" : ADDRESS;
    String url = "http://" + host + ":" + port + path;
    return Child.run(
        outside.enter(), curl, "-sSg", "--interface", source, "-w", " %{http_code}", url);
  }

  @Override
  public void close() {
    outside.close();
    inside.close();
  }
}
