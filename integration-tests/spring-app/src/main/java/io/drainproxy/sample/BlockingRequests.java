package io.drainproxy.sample;

import org.springframework.context.annotation.Profile;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

/** Requests on Spring MVC. */
@RestController
@Profile("!reactive")
class BlockingRequests {
  private final Ledger ledger;

  BlockingRequests(Ledger ledger) {
    this.ledger = ledger;
  }

  @RequestMapping("/")
  String quick() {
    return "ok\n";
  }

  @RequestMapping("/slow")
  String slow(@RequestParam(defaultValue = "20") double seconds) throws InterruptedException {
    ledger.work("request", ledger.accepted("request"), seconds);
    return "done\n";
  }
}
