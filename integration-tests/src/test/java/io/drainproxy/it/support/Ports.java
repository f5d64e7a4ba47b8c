package io.drainproxy.it.support;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.channels.FileChannel;
import java.nio.channels.FileLock;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * Hands out ports that stay free until they are used. They lie below the range from which the
 * kernel picks, and a lock on one byte of a shared file keeps each from other test JVMs.
 */
public final class Ports {
  private static final int END = 30_000;
  private static final FileChannel CLAIMS = Unchecked.get(Ports::openClaims);
  private static final List<FileLock> HELD = new ArrayList<>();
  private static int next = 20_000;

  private Ports() {}

  public static synchronized int free() {
    while (next < END) {
      int port = next++;
      FileLock claim = Unchecked.get(() -> CLAIMS.tryLock(port, 1, false));
      if (claim != null && canBind(port)) {
        HELD.add(claim);
        return port;
      }
    }
    throw new IllegalStateException("no free port below " + END);
  }

  /** Tells whether something accepts connections on this port of 127.0.0.1. */
  public static boolean accepts(int port) {
    try (var _ = new Socket(Wire.LOOPBACK, port)) {
      return true;
    } catch (IOException refused) {
      return false;
    }
  }

  public static void awaitListening(int port) {
    Wait.until("port " + port + " listens", () -> accepts(port));
  }

  private static boolean canBind(int port) {
    try (Socket probe = new Socket()) {
      probe.setReuseAddress(true);
      probe.bind(new InetSocketAddress(port));
      return true;
    } catch (IOException taken) {
      return false;
    }
  }

  private static FileChannel openClaims() throws IOException {
    String name = "drain-proxy-test-ports-" + System.getProperty("user.name");
    return FileChannel.open(Path.of(System.getProperty("java.io.tmpdir"), name), CREATE, WRITE);
  }
}
