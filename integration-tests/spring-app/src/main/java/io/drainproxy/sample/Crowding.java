package io.drainproxy.sample;

import org.springframework.boot.autoconfigure.condition.ConditionalOnBooleanProperty;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.task.TaskDecorator;
import org.springframework.scheduling.concurrent.ThreadPoolTaskExecutor;

/** An idle second pool and a decorator, either of which can hide the jobs on virtual threads. */
@Configuration(proxyBeanMethods = false)
@ConditionalOnBooleanProperty("app.crowding")
class Crowding {
  @Bean(defaultCandidate = false)
  ThreadPoolTaskExecutor mail() {
    return new ThreadPoolTaskExecutor();
  }

  @Bean
  TaskDecorator tracing() {
    return task -> task;
  }
}
