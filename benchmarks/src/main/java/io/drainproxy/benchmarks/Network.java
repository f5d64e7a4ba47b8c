package io.drainproxy.benchmarks;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/**
 * Where the load and the pod are: both on loopback, or in two network namespaces that a veth pair
 * joins. A namespace lives as long as the process that holds it, which ends with this one.
 *
 * @param holders none, or the client's and the pod's
 */
record Network(String podAddress, List<Process> holders) implements AutoCloseable {
  static final Network LOOPBACK = new Network("127.0.0.1", List.of());

  /** 198.18.0.0, which begins the range that RFC 2544 sets aside for benchmarks. */
  private static final long FIRST_CLIENT = 0xc6120000L;

  static Network veth() throws IOException, InterruptedException {
    Network network = new Network("192.0.2.2", List.of(holder(), holder()));
    long pod = network.holders.getLast().pid();
    String up = "/24 dev eth0 && ip link set eth0 up && ip link set lo up";
    String client =
        "ip link add eth0 type veth peer name eth0 netns "
            + pod
            + " && ip address add 192.0.2.1"
            + up
            // One address stands for many clients, and must not run out of ports.
            + " && echo 1000 >/proc/sys/net/ipv4/tcp_max_tw_buckets";
    Programs.output(network.inClient(List.of("sh", "-c", client)));
    Programs.output(
        network.inPod(List.of("sh", "-c", "ip address add " + network.podAddress + up)));
    return network;
  }

  /**
   * Gives each new connection the next of so many source addresses. Translating them costs the
   * client's side some CPU, which is the same whatever the pod does.
   */
  void rotateClientAddresses(int count) throws IOException, InterruptedException {
    if (holders.isEmpty()) {
      throw new IllegalStateException("the rules are only for a namespace of the benchmark's own");
    }
    String rules =
        """
        table ip clients {
          chain leaving {
            type nat hook postrouting priority 100; snat to numgen inc mod %d offset %d
          }
        }
        """
            .formatted(count, FIRST_CLIENT);
    Programs.output(inClient(List.of("nft", rules)));
    String forget = "echo 1 >/proc/sys/net/netfilter/nf_conntrack_tcp_timeout_time_wait";
    Programs.output(inClient(List.of("sh", "-c", forget)));
    Programs.output(inPod(List.of("ip", "route", "add", "default", "via", "192.0.2.1")));
  }

  /** Returns only once the process is in its new namespace, so nothing is done to the machine's. */
  private static Process holder() throws IOException {
    Process holder =
        Programs.start(
            new ProcessBuilder("unshare", "--net", "sh", "-c", "echo made; exec cat")
                .redirectErrorStream(true));
    String said = holder.inputReader().readLine();
    if (!"made".equals(said) || namespace("" + holder.pid()).equals(namespace("self"))) {
      throw new VoidRun("could not make a network namespace, which needs root: " + said);
    }
    return holder;
  }

  private static Path namespace(String process) throws IOException {
    return Files.readSymbolicLink(Path.of("/proc", process, "ns/net"));
  }

  String listenAddress() {
    return holders.isEmpty() ? podAddress : "0.0.0.0";
  }

  List<String> inClient(List<String> command) {
    return holders.isEmpty() ? command : in(holders.getFirst(), command);
  }

  List<String> inPod(List<String> command) {
    return holders.isEmpty() ? command : in(holders.getLast(), command);
  }

  private static List<String> in(Process holder, List<String> command) {
    return Stream.concat(
            Stream.of("nsenter", "--net", "--target=" + holder.pid()), command.stream())
        .toList();
  }

  @Override
  public void close() {
    holders.forEach(holder -> holder.destroyForcibly().onExit().join());
  }
}
