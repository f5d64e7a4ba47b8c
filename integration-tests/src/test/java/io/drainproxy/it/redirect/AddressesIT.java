package io.drainproxy.it.redirect;

import static io.drainproxy.it.cluster.Manifest.SIDECAR;
import static io.drainproxy.it.pod.LocalPod.asBare;
import static io.drainproxy.it.pod.LocalPod.declaring;
import static io.drainproxy.it.pod.LocalPod.injected;
import static io.drainproxy.it.pod.Network.BROKEN;
import static io.drainproxy.it.pod.Network.REFUSED;
import static io.drainproxy.it.support.Pod.ADDRESS;
import static io.drainproxy.it.support.Pod.ADDRESS_V6;
import static io.drainproxy.it.support.Pod.OTHER_POD;
import static io.drainproxy.it.support.Pod.OTHER_POD_V6;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.drainproxy.it.cluster.Manifest;
import io.drainproxy.it.pod.EchoApp;
import io.drainproxy.it.pod.LocalPod;
import io.drainproxy.it.pod.Network;
import io.drainproxy.it.support.AsRoot;
import io.drainproxy.it.support.Child;
import io.drainproxy.it.support.Message;
import io.drainproxy.it.support.Namespace;
import io.drainproxy.it.support.Needs;
import io.drainproxy.it.support.SocketApp;
import io.drainproxy.it.support.Wait;
import io.drainproxy.it.support.Wire;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Behind the redirect the app keeps its port, and sees each client's own address. */
@AsRoot
class AddressesIT {
  private static final List<String> CLIENTS = List.of(OTHER_POD, OTHER_POD_V6);

  @Test
  void anAppOnEachKindOfAddressIsReachedAsBare() {
    List<String> hosts = List.of("::", "0.0.0.0", ADDRESS, ADDRESS_V6, "127.0.0.1", "::1");
    int[] ports = IntStream.range(8080, 8080 + hosts.size()).toArray();
    List<String> answers =
        asBare(
            declaring(ports),
            pod -> {
              IntStream.of(ports)
                  .forEach(port -> pod.network.serve(hosts.get(port - 8080), port, new EchoApp()));
              pod.start().awaitReady();
              List<String> all = answersOn(pod, ports);
              assertThat(pod.network.getInside("127.0.0.1", 8084, "/"))
                  .isEqualTo("8084 127.0.0.1 200");
              pod.ifInjected(
                  sidecar -> assertThat(sidecar.metric("drain_requests_total")).isEqualTo(5));
              return all;
            });

    assertThat(answers)
        .startsWith("8080 " + OTHER_POD + " 200", "8080 " + OTHER_POD_V6 + " 200")
        .containsSequence("8081 " + OTHER_POD + " 200", REFUSED)
        .endsWith(REFUSED, REFUSED, REFUSED, REFUSED);
  }

  @ParameterizedTest
  @ValueSource(strings = {"none", "forwarded-for"})
  void packetsThatThePodForwardsAreLeftAlone(String clientAddress) {
    String answer =
        asBare(
            declaring(8080),
            pod -> {
              Network network = pod.network;
              network.serve("::", 8080, new EchoApp());
              Namespace beyond = network.keep(network.inside().neighbour("eth1"));
              network.inside().ip("address add 198.51.100.1/24 dev eth1");
              network.inside().sysctl("ipv4/ip_forward", "1");
              beyond.ip("address add 198.51.100.2/24 dev eth1");
              beyond.ip("route add default via 198.51.100.1");
              network.outside().ip("route add 198.51.100.0/24 via " + ADDRESS);
              ServerSocket other = network.listen(beyond, "0.0.0.0", 8080, 10);
              network.keep(
                  new SocketApp(
                      other,
                      wire -> {
                        wire.read();
                        wire.send(Message.response(200, "beyond"));
                      }));
              pod.start().awaitReady();
              InetSocketAddress target = new InetSocketAddress("198.51.100.2", 8080);
              return Stream.of(network.outside(), network.inside())
                  .map(
                      from ->
                          Network.answerTo(
                              () -> network.dial(from, null, target, Wait.PATIENCE),
                              Message.get("/")))
                  .collect(joining(", "));
            },
            "--set",
            "client-address=" + clientAddress);

    assertThat(answer).isEqualTo("beyond 200, beyond 200");
  }

  @Test
  void haproxyAsTheAppSeesTheAddressAndPortThatTheClientDialled(@TempDir Path folder)
      throws IOException {
    Path settings =
        Files.writeString(
            folder.resolve("haproxy.cfg"),
            """
            frontend web
              mode http
              timeout client 60s
              bind :::8080 v4v6
              http-request return status 200 content-type text/plain lf-string "%[src] %[dst] %[dst_port]" if { dst_port 8080 }
            """);
    List<String> answers =
        asBare(
            LocalPod.running(List.of(Needs.program("haproxy"), "-f", settings.toString()), 8080)
                .edit(Manifest.APP, "readinessProbe: {tcpSocket: {port: 8080}}"),
            pod -> {
              List<String> all = answersOn(pod.start().awaitReady(), 8080);
              pod.ifInjected(
                  sidecar -> assertThat(sidecar.metric("drain_requests_total")).isEqualTo(2));
              return all;
            });

    assertThat(answers.getFirst()).endsWith(ADDRESS + " 8080 200").contains(OTHER_POD);
    assertThat(answers.getLast()).isEqualTo(OTHER_POD_V6 + " " + ADDRESS_V6 + " 8080 200");
  }

  @Test
  void anAppMayBindTheAdminPortThatEnvoyHasByCustom() {
    String answer =
        asBare(
            declaring(8080),
            pod -> {
              pod.start().network.serve("127.0.0.1", 9901, new EchoApp());
              return pod.network.getInside("127.0.0.1", 9901, "/");
            });

    assertThat(answer).isEqualTo("9901 127.0.0.1 200");
  }

  @Test
  void aPolicyThatAllowsOnlyTheAppsPortSeesNoOtherAndTheProxysOwnIsNoWayRound() {
    try (LocalPod pod = injected(declaring(8080))) {
      Network network = pod.network;
      EchoApp app = new EchoApp();
      network.serve("::", 8080, app);
      pod.start().awaitReady();
      assertThat(answersOn(pod, 28000)).containsOnly(REFUSED);
      assertThat(network.getInside("127.0.0.1", 28000, "/")).isEqualTo(BROKEN);
      network
          .outside()
          .nft(
              """
          table inet client {
            chain received {
              type filter hook prerouting priority 0;
              tcp sport != { 8080, 9902 } counter drop; meta l4proto udp counter drop;
            }
          }
          """);

      assertThat(answersOn(pod, 8080)).allMatch(answer -> answer.endsWith("200"));
      // Nor do packets leave untranslated once the kernel has forgotten their connections.
      network.dial(OTHER_POD, 8080).send(Message.get("/held"));
      app.awaitHolding();
      Child.run(network.inside().enter(), Needs.program("conntrack"), "--flush");
      pod.sidecar().process().close();

      assertThat(network.outside().nft("list ruleset")).doesNotContainPattern("packets [1-9]");
    }
  }

  @Test
  void everyOneOfThousandsOfClientsIsShownAsItself() {
    try (LocalPod pod = injected(declaring(8080))) {
      pod.network.outside().ip("route add local 198.18.0.0/16 dev lo");
      pod.network.serve("::", 8080, new EchoApp());
      pod.start().awaitReady();
      List<String> clients =
          IntStream.range(1, 1500).mapToObj(i -> "198.18." + i / 200 + "." + i % 200).toList();
      for (int run = 0; run < 2; run++) {
        for (String client : run == 0 ? clients : clients.reversed()) {
          assertThat(pod.network.get(client, 8080, "/")).isEqualTo("8080 " + client + " 200");
        }
        assertThat(pod.sidecar().metric("drain_requests_total")).isPositive();
        pod.sidecar().process().close();
        pod.start(SIDECAR);
        pod.sidecar().awaitRouted(1);
      }
    }
  }

  @Test
  void aDialWhoseAliasHasBeenLostStillArrives() {
    try (LocalPod pod = injected(declaring(8080))) {
      pod.network.serve("::", 8080, new EchoApp());
      pod.start().awaitReady();
      // Stands for a full table of tracked connections, which drops the sidecar's datagrams too.
      pod.network
          .inside()
          .nft(
              "table inet lossy { chain out { type filter hook output priority -300; udp dport 225 ip daddr %s counter drop; }; }"
                  .formatted(OTHER_POD));
      Wire client = pod.network.dial(OTHER_POD, 8080).send(Message.get("/"));
      Wait.untilAsserted(
          () ->
              assertThat(pod.network.inside().nft("list table inet lossy"))
                  .containsPattern("packets [1-9]"));
      pod.network.inside().nft("delete table inet lossy");

      assertThat(client.read().body()).isEqualTo("8080 " + OTHER_POD);
    }
  }

  @Test
  void aProxyHeaderNamesWhatTheClientDialled() {
    try (LocalPod pod = injected(declaring(8080), "--set", "client-address=proxy-v2")) {
      pod.network.serve(
          "::", 8080, wire -> wire.input().transferTo(wire.socket().getOutputStream()));
      pod.start().awaitReady();
      for (String client : CLIENTS) {
        Wire wire = pod.network.dial(client, 8080);
        wire.send(EchoApp.LINE).halfClose();
        String ports = "%04x%04x".formatted(wire.socket().getLocalPort(), 8080);
        assertThat(
                HexFormat.of()
                    .formatHex(wire.readRest().text().getBytes(StandardCharsets.ISO_8859_1)))
            .contains(hex(client) + hex(client.contains(":") ? ADDRESS_V6 : ADDRESS) + ports);
      }
    }
  }

  private static List<String> answersOn(LocalPod pod, int... ports) {
    return IntStream.of(ports)
        .boxed()
        .flatMap(port -> CLIENTS.stream().map(client -> pod.network.get(client, port, "/")))
        .toList();
  }

  private static String hex(String address) {
    return HexFormat.of().formatHex(InetAddress.ofLiteral(address).getAddress());
  }
}
