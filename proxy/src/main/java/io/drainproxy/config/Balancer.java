package io.drainproxy.config;

import java.time.Duration;

/** What routes traffic to the pod, and how long it goes on doing so after the pod is deleted. */
enum Balancer {
  KUBE_PROXY(5),
  ALB(20),
  NLB(120),
  GKE(60),
  AGIC(90);

  private final int lagSeconds;

  Balancer(int lagSeconds) {
    this.lagSeconds = lagSeconds;
  }

  Duration lag() {
    return Duration.ofSeconds(lagSeconds);
  }
}
