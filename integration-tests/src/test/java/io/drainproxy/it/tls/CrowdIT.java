package io.drainproxy.it.tls;

import static org.assertj.core.api.Assertions.assertThat;

import io.drainproxy.it.support.AsRoot;
import io.drainproxy.it.support.Certificate;
import io.drainproxy.it.support.Child;
import io.drainproxy.it.support.MemoryCgroup;
import io.drainproxy.it.support.Ports;
import io.drainproxy.it.support.Sidecar;
import io.drainproxy.it.support.Wire;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLException;
import org.junit.jupiter.api.Test;

/** More unfinished handshakes than the smallest container has room for. */
@AsRoot
class CrowdIT {
  private static final Certificate KEY = Certificate.forName("localhost");

  @Test
  void othersAreServedMeanwhileAndAreReadAgainAfterwards() throws SSLException {
    int port = Ports.free();
    byte[] hello = hello();
    try (MemoryCgroup cgroup = new MemoryCgroup(128);
        Child _ = KEY.nodeApp(port);
        Sidecar sidecar = cgroup.start(KEY.sidecar(port).set("limits.head-timeout", "5m"))) {
      Curl curl = new Curl(KEY, "localhost", sidecar.port());
      List<Wire> crowd = Stream.generate(() -> sidecar.connect().send(hello)).limit(400).toList();
      assertThat(crowd).allMatch(Wire::hasMore, "is answered");

      assertThat(curl.get("/call?1")).isEqualTo("ok");
      assertThat(sidecar.metric("drain_requests_total")).isZero();
      sidecar.process().awaitOutput("TLS has used up its share of memory");

      crowd.forEach(Wire::close);
      sidecar.awaitMetric(0, "drain_connections");
      assertThat(curl.get("/call?2")).isEqualTo("ok");
      assertThat(sidecar.metric("drain_requests_total")).isOne();
      assertThat(cgroup.oomKills()).isZero();
    }
  }

  private static byte[] hello() throws SSLException {
    SSLEngine engine = KEY.context().createSSLEngine();
    engine.setUseClientMode(true);
    ByteBuffer records = ByteBuffer.allocate(engine.getSession().getPacketBufferSize());
    engine.wrap(ByteBuffer.allocate(0), records);
    return Arrays.copyOf(records.array(), records.position());
  }
}
