package io.drainproxy.tools.manifest.check;

import io.drainproxy.tools.manifest.yaml.Place;

/**
 * Something in a manifest that will lose requests, or keep a pod from starting.
 *
 * @param rule a stable name for the kind of fault
 * @param resource the workload that suffers from it, as {@code Kind/name}
 */
public record Fault(Place place, String rule, String resource, String problem, String fix) {}
