package io.drainproxy.sample;

import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.scheduling.annotation.EnableAsync;

/** Starts the app. */
@SpringBootApplication(proxyBeanMethods = false)
@EnableAsync
public final class SampleApp {
  private SampleApp() {}

  public static void main(String[] args) {
    SpringApplication.run(SampleApp.class, args);
  }
}
