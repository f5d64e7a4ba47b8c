package io.drainproxy.metrics;

import java.time.Instant;

/** Which sidecar this is, and since when it has run. */
public record Build(String version, Instant startedAt) {}
