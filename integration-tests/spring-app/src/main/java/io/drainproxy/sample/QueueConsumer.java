package io.drainproxy.sample;

import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

/**
 * Takes one message after another from a queue that never empties, on a thread that Spring does not
 * manage, as a broker's client library would. It is never idle until it is told to stop fetching.
 */
@RestController
class QueueConsumer {
  private final Ledger ledger;
  private volatile boolean fetching;
  private volatile boolean busy;

  QueueConsumer(Ledger ledger) {
    this.ledger = ledger;
  }

  @PostMapping("/consumer/start")
  void start(@RequestParam double seconds) {
    fetching = true;
    busy = true;
    Thread.ofPlatform().name("consumer").daemon().start(() -> consume(seconds));
  }

  @PostMapping("/consumer/stop")
  void stop() {
    fetching = false;
  }

  @GetMapping("/consumer/busy")
  String busy() {
    return busy ? "1" : "0";
  }

  private void consume(double seconds) {
    try {
      while (fetching) {
        ledger.work("message", ledger.accepted("message"), seconds);
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    } finally {
      busy = false;
    }
  }
}
