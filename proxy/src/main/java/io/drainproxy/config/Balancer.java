package io.drainproxy.config;

import java.time.Duration;

/** What routes traffic to the pod, and how long it goes on doing so after the pod is deleted. */
public enum Balancer {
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

  /** Returns the lag of the balancer whose health checks have this User-Agent, or zero. */
  public static Duration lagOfChecker(String userAgent) {
    if (userAgent.regionMatches(true, 0, "ELB-HealthChecker", 0, "ELB-HealthChecker".length())) {
      return ALB.lag();
    }
    boolean google = userAgent.regionMatches(true, 0, "GoogleHC", 0, "GoogleHC".length());
    return google ? GKE.lag() : Duration.ZERO;
  }
}
