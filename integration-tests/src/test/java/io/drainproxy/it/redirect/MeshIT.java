package io.drainproxy.it.redirect;

import static io.drainproxy.it.support.Pod.OTHER_POD;
import static org.assertj.core.api.Assertions.assertThat;

import io.drainproxy.it.support.AsRoot;
import io.drainproxy.it.support.Child;
import io.drainproxy.it.support.Needs;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Behind a stand-in for a mesh, which captures the pod's traffic in both directions. */
@AsRoot
class MeshIT {
  private static final int DENIED = 9090;

  @AutoClose private final RedirectedPod pod = new RedirectedPod();

  @ParameterizedTest
  @ValueSource(strings = {"iptables-nft", "iptables-legacy"})
  void trafficPassesTheMeshThenTheProxyAndADenyStillDenies(String iptables) throws Exception {
    for (String rule :
        List.of(
            "PREROUTING -p tcp -j REDIRECT --to-ports 15006",
            "OUTPUT -o lo -j RETURN",
            "OUTPUT -p tcp -j REDIRECT --to-ports 15001")) {
      List<String> words = List.of(("-w -t nat -A " + rule).split(" "));
      Child.run(pod.inside().enter(), Needs.program(iptables), words);
    }
    startMeshAsAnotherUser();
    pod.startApp("0.0.0.0,8080", "0.0.0.0," + DENIED);
    pod.settings.alsoForward(8001, DENIED);
    pod.protect();

    assertThat(pod.get(OTHER_POD, 8080, "/")).isEqualTo("8080 127.0.0.6 200");
    assertThat(pod.metric("drain_requests_total")).isEqualTo(1);
    assertThat(pod.get(OTHER_POD, DENIED, "/")).isEqualTo("denied 403");
    assertThat(pod.get(OTHER_POD, 8001, "/")).as("round the DENY").isEqualTo("refused 503");

    assertThat(pod.hook().awaitSuccess()).startsWith("drained: clean");
    assertThat(pod.get(OTHER_POD, 8080, "/")).isEqualTo("refused 503");
  }

  /** That user may be unable to read the checkout, so the script goes on the command line. */
  private void startMeshAsAnotherUser() throws Exception {
    List<String> script = RedirectedPod.python("mesh.py");
    pod.start(
            pod.inside().enter(),
            List.of(Needs.program("setpriv"), "--reuid=1337", "--regid=1337", "--clear-groups"),
            List.of(Needs.program("env"), "-C", "/", "PATH=/usr/bin", "python3"),
            List.of("-c", Files.readString(Path.of(script.getLast())), DENIED))
        .awaitOutput("listening");
  }
}
