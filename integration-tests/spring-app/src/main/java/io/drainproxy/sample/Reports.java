package io.drainproxy.sample;

import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBooleanProperty;
import org.springframework.scheduling.annotation.EnableScheduling;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

/** A scheduled task that mostly finds nothing to do, and runs long once a report is due. */
@RestController
@EnableScheduling
@ConditionalOnBooleanProperty("app.scheduling")
class Reports {
  private final Queue<Double> due = new ConcurrentLinkedQueue<>();
  private final Ledger ledger;

  Reports(Ledger ledger) {
    this.ledger = ledger;
  }

  @PostMapping("/reports")
  void order(@RequestParam double seconds) {
    due.add(seconds);
  }

  @Scheduled(fixedDelay = 200)
  void write() throws InterruptedException {
    Double seconds = due.poll();
    if (seconds != null) {
      ledger.work("report", ledger.accepted("report"), seconds);
    }
  }
}
