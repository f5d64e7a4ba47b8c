package io.drainproxy.sample;

import java.time.Duration;
import org.springframework.context.annotation.Profile;
import org.springframework.http.MediaType;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** Requests on WebFlux. */
@RestController
@Profile("reactive")
class ReactiveRequests {
  private static final Duration TICK = Duration.ofMillis(100);

  private final Ledger ledger;

  ReactiveRequests(Ledger ledger) {
    this.ledger = ledger;
  }

  @RequestMapping("/")
  String quick() {
    return "ok\n";
  }

  @RequestMapping("/slow")
  Mono<String> slow(@RequestParam(defaultValue = "20") double seconds) {
    long id = ledger.accepted("request");
    return Mono.delay(Duration.ofMillis((long) (seconds * 1000)))
        .doOnNext(_ -> ledger.finished("request", id))
        .thenReturn("done\n");
  }

  /** A response that is written bit by bit, and has an end. */
  @RequestMapping(path = "/stream", produces = MediaType.APPLICATION_NDJSON_VALUE)
  Flux<Long> stream(@RequestParam int items) {
    long id = ledger.accepted("stream");
    return ticks().take(items).doOnComplete(() -> ledger.finished("stream", id));
  }

  /** Server-sent events with no end. */
  @RequestMapping(path = "/events", produces = MediaType.TEXT_EVENT_STREAM_VALUE)
  Flux<Long> events() {
    ledger.accepted("subscription");
    return ticks();
  }

  private static Flux<Long> ticks() {
    return Flux.interval(TICK).onBackpressureBuffer();
  }
}
