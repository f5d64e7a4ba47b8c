package io.drainproxy.it.redirect;

import static io.drainproxy.it.redirect.RedirectedPod.REFUSED;
import static io.drainproxy.it.support.Pod.ADDRESS;
import static io.drainproxy.it.support.Pod.ADDRESS_V6;
import static io.drainproxy.it.support.Pod.OTHER_POD;
import static io.drainproxy.it.support.Pod.OTHER_POD_V6;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.drainproxy.it.support.AsRoot;
import io.drainproxy.it.support.Child;
import io.drainproxy.it.support.Json;
import io.drainproxy.it.support.Needs;
import io.drainproxy.it.support.Sidecar;
import java.net.InetAddress;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** Behind the redirect the app keeps its port, and sees each client's own address. */
@AsRoot
class AddressesIT {
  private static final List<String> CLIENTS = List.of(OTHER_POD, OTHER_POD_V6);

  @AutoClose private final RedirectedPod pod = new RedirectedPod();

  @Test
  void anAppOnEachKindOfAddressIsReachedJustAsWithoutTheProxy() {
    List<String> hosts = List.of("::", "0.0.0.0", ADDRESS, ADDRESS_V6, "127.0.0.1", "::1");
    List<Integer> ports = IntStream.range(8080, 8080 + hosts.size()).boxed().toList();
    pod.startApp(ports.stream().map(p -> hosts.get(p - 8080) + "," + p).toArray(String[]::new));
    pod.settings.set("ports", ports.stream().map(p -> p - 80 + ":" + p).collect(joining(",")));
    List<String> direct = answersOn(ports);

    pod.protect();

    assertThat(answersOn(ports))
        .isEqualTo(direct)
        .startsWith("8080 " + OTHER_POD + " 200", "8080 " + OTHER_POD_V6 + " 200")
        .endsWith(REFUSED, REFUSED, REFUSED, REFUSED);
    assertThat(pod.metric("drain_requests_total")).isEqualTo(5);
    assertThat(pod.getLocally(9902, "/ready")).as("the proxy finds each").endsWith("200");
    assertThat(pod.getLocally(8084, "/")).isEqualTo("8084 127.0.0.1 200");
    assertThat(pod.metric("drain_requests_total")).as("with loopback left alone").isEqualTo(5);
  }

  @Test
  void theProxysLooksAtTheAppDoNotPassThroughItself() {
    pod.startApp(ADDRESS + ",8080").close();
    pod.protect();
    assertThat(pod.getLocally(9902, "/ready")).endsWith("503");

    pod.startApp(ADDRESS + ",8080");
    assertThat(pod.getLocally(9902, "/ready")).endsWith("200");
    assertThat(pod.metric("drain_app_connect_errors_total")).isZero();
  }

  @Test
  void anAllowlistRefusesAnOutsiderWhoCannotGoRoundItEither() {
    String outsider = "198.51.100.7";
    pod.outside().ip("address add " + outsider + "/32 dev eth0");
    pod.startApp("::,8080");
    pod.protect();

    assertThat(pod.get(OTHER_POD, 8080, "/only/192.0.2.0/24")).endsWith("200");
    assertThat(pod.get(outsider, 8080, "/only/192.0.2.0/24")).endsWith("403");
    assertThat(pod.get(outsider, 8000, "/only/192.0.2.0/24")).isEqualTo(REFUSED);
    assertThat(pod.get(OTHER_POD_V6, 8000, "/")).isEqualTo(REFUSED);
  }

  @Test
  void aPolicyThatAllowsOnlyTheAppsPortSeesNoOtherInEitherDirection() {
    pod.nft(
        pod.outside(),
        """
        table inet client {
          chain sent { type filter hook output priority 0; tcp dport != 8080 counter drop; }
          chain received { type filter hook prerouting priority 0; tcp sport != 8080 counter drop; }
        }
        """);
    Child app = pod.startApp("::,8080");
    Sidecar sidecar = pod.protect();

    assertThat(answersOn(List.of(8080))).allMatch(answer -> answer.endsWith("200"));
    assertThat(pod.getLocally(8000, "/")).as("not redirected").isEqualTo("8080 127.0.0.1 200");
    assertThat(pod.metric("drain_requests_total")).isEqualTo(3);

    // Nor do packets leave untranslated once the kernel has forgotten their connections.
    pod.call(OTHER_POD, 8080, "/held");
    app.awaitOutput("holding");
    Child.run(pod.inside().enter(), Needs.program("conntrack"), "--flush");
    sidecar.close();
    assertThat(pod.nft(pod.outside(), "list ruleset")).doesNotContainPattern("packets [1-9]");
  }

  @Test
  void anAppWithTheProxysUidStillReachesOtherServers() {
    pod.start(pod.outside().enter(), RedirectedPod.python("app.py"), "::,1", "::,8080", "::,8000")
        .awaitOutput("listening");
    pod.protect();

    for (int port : List.of(1, 8080, 8000)) {
      assertThat(pod.curl(pod.inside(), "http://" + OTHER_POD + ":" + port).awaitSuccess())
          .isEqualTo(port + " " + ADDRESS + " 200");
    }
  }

  @Test
  void noConnectionSlipsPastOrIsRefusedWhenOneClientReusesItsPorts() {
    // The proxy dials from the client's own ports, so that their sockets collide in the pod.
    pod.inside().sysctl("ipv4/ip_local_port_range", "40000 40199");
    pod.startApp("::,8080");
    Sidecar sidecar = pod.protect();

    assertThat(churn(OTHER_POD, ADDRESS, 5)).isEqualTo(Map.of("8080 " + OTHER_POD, 1000));
    assertThat(churn(OTHER_POD_V6, ADDRESS_V6, 5)).isEqualTo(Map.of("8080 " + OTHER_POD_V6, 1000));
    assertThat(pod.metric("drain_requests_total")).isEqualTo(2000);

    sidecar.close();
    assertThat(churn(OTHER_POD, ADDRESS, 1)).isEqualTo(Map.of("8080 " + OTHER_POD, 200));
  }

  @Test
  void aProxyHeaderNamesWhatTheClientDialled() {
    String printsHeader =
        """
        import socket
        server = socket.create_server(("::", 8080), family=socket.AF_INET6, dualstack_ipv6=True)
        print("listening", flush=True)
        while True:
            with server.accept()[0] as client:
                print(client.makefile("rb").read().hex(), flush=True)
        """;
    Child app =
        pod.start(pod.inside().enter(), Needs.program("python3"), "-c", printsHeader)
            .awaitOutput("listening");
    pod.settings.set("client-address", "proxy-v2");
    pod.protect();

    for (String client : CLIENTS) {
      pod.call(client, 8080, "/", "--local-port", 0x4321, "--max-time", 1).awaitExit();
      String dialled = client.contains(":") ? ADDRESS_V6 : ADDRESS;
      app.awaitOutput(hex(client) + hex(dialled) + "4321" + "%04x".formatted(8080));
    }
  }

  private List<String> answersOn(List<Integer> ports) {
    return ports.stream()
        .flatMap(port -> CLIENTS.stream().map(client -> pod.get(client, port, "/")))
        .toList();
  }

  private Map<String, Object> churn(String source, String target, int rounds) {
    List<String> script = RedirectedPod.python("churn.py");
    return Json.parse(Child.run(pod.outside().enter(), script, source, target, 40000, 200, rounds))
        .fields();
  }

  private static String hex(String address) {
    return HexFormat.of().formatHex(InetAddress.ofLiteral(address).getAddress());
  }
}
