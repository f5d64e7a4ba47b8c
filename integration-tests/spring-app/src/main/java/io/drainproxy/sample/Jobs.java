package io.drainproxy.sample;

import org.springframework.http.HttpStatus;
import org.springframework.scheduling.annotation.Async;
import org.springframework.stereotype.Service;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;

/** Work that outlives its 202. */
@RestController
class Jobs {
  private final Ledger ledger;
  private final Runner runner;

  Jobs(Ledger ledger, Runner runner) {
    this.ledger = ledger;
    this.runner = runner;
  }

  @PostMapping("/jobs")
  @ResponseStatus(HttpStatus.ACCEPTED)
  String submit(@RequestParam(defaultValue = "20") double seconds) throws InterruptedException {
    long id = ledger.accepted("job");
    runner.run(id, seconds);
    return id + "\n";
  }

  @Service
  static class Runner {
    private final Ledger ledger;

    Runner(Ledger ledger) {
      this.ledger = ledger;
    }

    @Async
    void run(long id, double seconds) throws InterruptedException {
      ledger.work("job", id, seconds);
    }
  }
}
