package io.drainproxy.benchmarks;

/** One round of one workload through one proxy. */
record Sample(
    double cpuMicros, double perSecond, double p50Millis, double p99Millis, double mebibytes) {}
