package io.drainproxy.it.pod;

import io.drainproxy.it.support.Message;
import io.drainproxy.it.support.SocketApp;
import io.drainproxy.it.support.Wait;
import io.drainproxy.it.support.Wire;
import io.netty.util.NetUtil;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;

/**
 * An app that tells each client its own port and whom it sees calling. It speaks HTTP/1.1, or, to a
 * client that opens with a NUL, answers each line. {@code /held} is answered after {@link
 * #release}.
 */
public final class EchoApp implements SocketApp.Script {
  /** A line that the proxy cannot read. */
  public static final String LINE = "\0who\n";

  private final Semaphore holding = new Semaphore(0);
  private final CountDownLatch released = new CountDownLatch(1);

  @Override
  public void run(Wire wire) throws Exception {
    String who = wire.socket().getLocalPort() + " " + callerOf(wire);
    while (wire.hasMore()) {
      wire.input().mark(1);
      boolean http = wire.input().read() != 0;
      wire.input().reset();
      if (http) {
        Message request = wire.read();
        holdIfAsked(request.target());
        wire.send(Message.response(200, (who + " " + request.header("X-Forwarded-For")).strip()));
      } else {
        holdIfAsked(wire.readThrough("\n"));
        wire.send(who + "\n");
      }
    }
  }

  public static String callerOf(Wire wire) {
    return NetUtil.toAddressString(wire.socket().getInetAddress());
  }

  /** Sends {@link #LINE}, and returns the answer. */
  public static String ask(Wire wire) {
    return wire.send(LINE).readThrough("\n").strip();
  }

  private void holdIfAsked(String request) throws InterruptedException {
    if (request.contains("/held")) {
      holding.release();
      released.await(Wait.PATIENCE.toSeconds(), TimeUnit.SECONDS);
    }
  }

  public void awaitHolding() {
    Wait.until("the app holds a request", holding::tryAcquire);
  }

  public void release() {
    released.countDown();
  }
}
