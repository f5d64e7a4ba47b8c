package io.drainproxy.sample;

import jakarta.annotation.PreDestroy;
import java.io.IOException;
import java.net.HttpURLConnection;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.util.concurrent.atomic.AtomicLong;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.stereotype.Component;

/**
 * Lets work be counted from outside a dying process. Each event is a line such as {@code ledger:
 * job finished 7} on standard output, and the body of a POST to {@code app.ledger-url} if that is
 * set.
 */
@Component
class Ledger {
  private static final int TIMEOUT_MILLIS = 5000;

  private final AtomicLong ids = new AtomicLong();
  private final String url;

  Ledger(@Value("${app.ledger-url:}") String url) {
    this.url = url;
  }

  /** Records that a piece of work is now the app's to finish, and returns its id. */
  long accepted(String kind) {
    long id = ids.incrementAndGet();
    record(kind + " accepted " + id);
    return id;
  }

  /** Spends the time that a piece of work takes, and records its end. */
  void work(String kind, long id, double seconds) throws InterruptedException {
    Thread.sleep((long) (seconds * 1000));
    finished(kind, id);
  }

  void finished(String kind, long id) {
    record(kind + " finished " + id);
  }

  @PreDestroy
  void closed() {
    record("closed");
  }

  private void record(String event) {
    System.out.println("ledger: " + event);
    if (url.isEmpty()) {
      return;
    }
    try {
      HttpURLConnection http = (HttpURLConnection) URI.create(url).toURL().openConnection();
      http.setConnectTimeout(TIMEOUT_MILLIS);
      http.setReadTimeout(TIMEOUT_MILLIS);
      http.setDoOutput(true);
      http.getOutputStream().write(event.getBytes(StandardCharsets.UTF_8));
      http.getInputStream().close();
    } catch (IOException e) {
      System.err.println("could not send \"" + event + "\" to the ledger: " + e);
    }
  }
}
