package io.drainproxy.sample;

import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.concurrent.atomic.AtomicInteger;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBooleanProperty;
import org.springframework.core.task.TaskDecorator;
import org.springframework.stereotype.Component;

/** On virtual threads Spring Boot publishes no executor series, so the app counts for itself. */
@Component
@ConditionalOnBooleanProperty("spring.threads.virtual.enabled")
class VirtualThreadCount implements TaskDecorator {
  private final AtomicInteger running = new AtomicInteger();

  VirtualThreadCount(MeterRegistry meters) {
    Gauge.builder("executor.active", running::get).baseUnit("threads").register(meters);
  }

  @Override
  public Runnable decorate(Runnable task) {
    return () -> {
      running.incrementAndGet();
      try {
        task.run();
      } finally {
        running.decrementAndGet();
      }
    };
  }
}
