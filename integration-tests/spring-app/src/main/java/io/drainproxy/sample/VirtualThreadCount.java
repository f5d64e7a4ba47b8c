package io.drainproxy.sample;

import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.Metrics;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.atomic.AtomicInteger;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBooleanProperty;
import org.springframework.core.task.SimpleAsyncTaskExecutor;
import org.springframework.scheduling.TaskScheduler;
import org.springframework.stereotype.Component;

/**
 * On virtual threads Spring Boot publishes no executor series, so the app counts for itself. A
 * {@code TaskDecorator} would not do: Boot 3.5 applies none when there are two.
 */
@Component
@ConditionalOnBooleanProperty("app.count-virtual-threads")
class VirtualThreadCount implements BeanPostProcessor {
  @Override
  public Object postProcessAfterInitialization(Object bean, String name) {
    if (bean instanceof SimpleAsyncTaskExecutor executor && !(bean instanceof TaskScheduler)) {
      AtomicInteger running = new AtomicInteger();
      Gauge.builder("executor.active", running::get)
          .tag("name", name)
          .baseUnit("threads")
          .register(Metrics.globalRegistry);
      ThreadFactory virtual = Thread.ofVirtual().name(executor.getThreadNamePrefix(), 1).factory();
      executor.setVirtualThreads(false); // Or else it would ignore this factory.
      executor.setThreadFactory(task -> virtual.newThread(counted(task, running)));
    }
    return bean;
  }

  private static Runnable counted(Runnable task, AtomicInteger running) {
    running.incrementAndGet();
    return () -> {
      try {
        task.run();
      } finally {
        running.decrementAndGet();
      }
    };
  }
}
