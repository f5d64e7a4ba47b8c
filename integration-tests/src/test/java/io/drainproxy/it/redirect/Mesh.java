package io.drainproxy.it.redirect;

import static io.drainproxy.it.support.Pod.ADDRESS;

import io.drainproxy.it.pod.Network;
import io.drainproxy.it.support.Child;
import io.drainproxy.it.support.Namespace;
import io.drainproxy.it.support.Needs;
import io.drainproxy.it.support.Project;
import io.drainproxy.it.support.Unchecked;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/**
 * The rules with which a mesh captures a pod's traffic, and a stand-in for its proxy. Between two
 * such proxies a connection begins with a line that stands for their TLS.
 */
enum Mesh {
  /** What it relays comes from 127.0.0.6, and its own calls of the pod come back to it. */
  ISTIO(
      1337,
      "127.0.0.6",
      """
      -t nat -A PREROUTING -p tcp -m multiport --dports 27901 -j RETURN
      -t nat -A PREROUTING -p tcp -j REDIRECT --to-ports 15006
      -t nat -A OUTPUT -s 127.0.0.6/32 -o lo -j RETURN
      -t nat -A OUTPUT ! -d 127.0.0.1/32 -o lo -p tcp -m owner --uid-owner 1337 -j REDIRECT --to-ports 15006
      -t nat -A OUTPUT -o lo -m owner ! --uid-owner 1337 -j RETURN
      -t nat -A OUTPUT -m owner --uid-owner 1337 -j RETURN
      -t nat -A OUTPUT -d 127.0.0.1/32 -j RETURN
      -t nat -A OUTPUT -p tcp -j REDIRECT --to-ports 15001
      """),
  /** It marks its own packets, and relays in the client's name. The kubelet is let past. */
  AMBIENT(
      0,
      "client",
      """
      -t mangle -A PREROUTING -m mark --mark 0x539/0xfff -j CONNMARK --set-xmark 0x111/0xfff
      -t mangle -A OUTPUT -m connmark --mark 0x111/0xfff -j CONNMARK --restore-mark
      -t nat -A PREROUTING -s 169.254.7.127/32 -p tcp -j ACCEPT
      -t nat -A PREROUTING ! -d 127.0.0.1/32 -p tcp -m mark ! --mark 0x539/0xfff -j REDIRECT --to-ports 15006
      -t nat -A OUTPUT -d 169.254.7.127/32 -p tcp -j ACCEPT
      -t nat -A OUTPUT -p tcp -m mark --mark 0x111/0xfff -j ACCEPT
      -t nat -A OUTPUT ! -d 127.0.0.1/32 -o lo -j ACCEPT
      -t nat -A OUTPUT ! -d 127.0.0.1/32 -p tcp -m mark ! --mark 0x539/0xfff -j REDIRECT --to-ports 15001
      """),
  /** It relays from the pod's own address. */
  LINKERD(
      2102,
      ADDRESS,
      """
      -t nat -A PREROUTING -p tcp -m multiport --dports 27901 -j RETURN
      -t nat -A PREROUTING -p tcp -j REDIRECT --to-ports 15006
      -t nat -A OUTPUT -m owner --uid-owner 2102 -j RETURN
      -t nat -A OUTPUT -o lo -j RETURN
      -t nat -A OUTPUT -p tcp -j REDIRECT --to-ports 15001
      """);

  /** The pod's own Service, whose only endpoint the pod is. */
  static final String SERVICE = "192.0.2.100";

  static final int DENIED_PORT = 9090;

  private final int user;
  private final String source;
  private final String rules;

  Mesh(int user, String source, String rules) {
    this.user = user;
    this.source = source;
    this.rules = rules;
  }

  /** Returns whom the app sees calling for a client outside the pod. */
  String shows(String client) {
    return this == AMBIENT ? client : source;
  }

  void install(Network network, String iptables) {
    Namespace pod = network.inside();
    rules
        .lines()
        .forEach(
            rule ->
                Child.run(pod.enter(), Needs.program(iptables), "-w", List.of(rule.split(" "))));
    if (this == AMBIENT) {
      pod.ip("rule add fwmark 0x111/0xfff lookup 100");
      pod.ip("route add local default dev lo table 100");
    }
    // Its user may be unable to read the checkout, so the script goes on the command line.
    String script =
        Unchecked.get(() -> Files.readString(Path.of(Project.resource("redirect/mesh.py"))));
    network
        .keep(
            Child.start(
                pod.enter(),
                List.of(
                    Needs.program("setpriv"),
                    "--reuid=" + user,
                    "--regid=" + user,
                    "--clear-groups"),
                List.of(Needs.program("env"), "-C", "/", "PATH=/usr/bin", "python3", "-c", script),
                List.of(name(), source, ADDRESS, DENIED_PORT)))
        .awaitOutput("listening");
  }
}
