package io.drainproxy.it.hold;

import static org.assertj.core.api.Assertions.assertThat;

import io.drainproxy.it.protocols.Http2Frame;
import io.drainproxy.it.support.AsRoot;
import io.drainproxy.it.support.MemoryCgroup;
import io.drainproxy.it.support.Message;
import io.drainproxy.it.support.Needs;
import io.drainproxy.it.support.SidecarSetup;
import io.drainproxy.it.support.Unchecked;
import io.drainproxy.it.support.Wait;
import io.drainproxy.it.support.Wire;
import java.io.IOException;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** More stalled clients than the container could hold if each had the kernel's usual buffers. */
@AsRoot
class ShortOfMemoryIT extends UnderAbuse {
  private static final int GIGABYTE = 1 << 30;

  /** Keeps the test's own thousands of sockets from using up the machine's memory for TCP. */
  private static final int OWN_SEND_BUFFER = 32 * 1024;

  private static final String UNFINISHED_HEAD = "GET / HTTP/1.1\r\nCookie: " + "c".repeat(60_000);

  @BeforeEach
  void needsARealLimit() {
    Needs.that(MemoryCgroup.available(), "permission to make a memory cgroup");
  }

  @Test
  void twoThousandStalledDownloadsAreAllKept() {
    startAbused(this::serve, SidecarSetup::withShippedFlags);
    addBystander();
    abuse(2000, ShortOfMemoryIT::download);
    assertAllAreKept(2000);
  }

  @Test
  void twoThousandStalledUploadsAreAllKept() {
    startAbused(this::serve, SidecarSetup::withShippedFlags);
    addBystander();
    abuse(2000, ShortOfMemoryIT::upload);
    assertAllAreKept(2000);
  }

  @Test
  void inTheSmallestContainerTheLongestStalledMakeRoom() {
    limitMib = 128;
    startAbused(this::serve, SidecarSetup::withShippedFlags);
    addBystander();
    String streams =
        IntStream.range(0, 500)
            .mapToObj(n -> Http2Frame.request(2 * n + 1))
            .collect(Collectors.joining());
    abuse(900, ShortOfMemoryIT::download);
    abuse(900, ShortOfMemoryIT::upload);
    abuse(300, wire -> wire.send(UNFINISHED_HEAD));
    abuse(300, wire -> wire.send(Http2Frame.PREFACE + streams));
    sidecar.process().awaitOutput("short of memory");
    Wait.pause(ABUSE_MILLIS);

    String large = "x".repeat(1 << 20);
    assertThat(Wire.call(sidecar.port(), Message.request("POST", "/", large)).body().length())
        .isEqualTo(large.length());
    assertThat(ended("cut")).isPositive();
    assertThat(lostAtTheDeadline()).isGreaterThan(300);
  }

  @Test
  void whenDirectMemoryIsShortTheExcessIsRefused() {
    startAbused(
        this::serve, setup -> setup.withShippedFlags().javaOption("-XX:MaxDirectMemorySize=8m"));
    addBystander();
    abuse(300, ShortOfMemoryIT::download);
    abuse(500, wire -> wire.send(UNFINISHED_HEAD));
    Wait.until(
        "most heads are refused",
        () -> sidecar.metric("drain_rejected_total", "reason=memory") > 400);
    assertThat(lostAtTheDeadline()).isGreaterThanOrEqualTo(300);
  }

  private void assertAllAreKept(int count) {
    sidecar.awaitMetric(count, "drain_requests_total", "port=" + abusedPort);
    Wait.pause(ABUSE_MILLIS);
    assertThat(lostAtTheDeadline()).isEqualTo(count);
  }

  /** Sends a download for as long as it is taken, and reads no upload. */
  private void serve(Wire wire) throws IOException, InterruptedException {
    wire.socket().setSendBufferSize(OWN_SEND_BUFFER);
    if (wire.readThrough("\r\n").startsWith("GET")) {
      repeat(wire.send("HTTP/1.1 200 OK\r\nContent-Length: " + GIGABYTE + "\r\n\r\n"), "x");
    }
    stall();
  }

  private static void download(Wire wire) {
    wire.send(Message.get("/"));
  }

  private static void upload(Wire wire) {
    Unchecked.run(() -> wire.socket().setSendBufferSize(OWN_SEND_BUFFER));
    repeat(wire.send(Message.upload("/", GIGABYTE)), "x");
  }
}
