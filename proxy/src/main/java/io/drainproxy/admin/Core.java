package io.drainproxy.admin;

import io.drainproxy.connection.Relay;
import io.drainproxy.drain.Arrivals;
import io.drainproxy.drain.Drain;
import io.drainproxy.drain.Scrapers;
import io.drainproxy.metrics.Build;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Supplier;

/** The parts that the endpoints reach into. They may be touched only from their own loop. */
public record Core(
    Executor loop, Drain drain, Relay relay, Scrapers scrapers, Arrivals arrivals, Build build) {
  <T> CompletableFuture<T> ask(Supplier<T> question) {
    return CompletableFuture.supplyAsync(question, loop);
  }
}
