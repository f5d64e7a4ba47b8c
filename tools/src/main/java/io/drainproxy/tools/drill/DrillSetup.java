package io.drainproxy.tools.drill;

import io.drainproxy.config.Signal;
import io.drainproxy.tools.drill.traffic.Clients;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;

/**
 * What both runs of a drill have in common.
 *
 * @param jobDone matches the line that the app prints for each finished job
 * @param lag how long after the deletion new connections still come to the pod
 * @param stopSignal what the kubelet sends to the app's first process
 * @param environment the variables from which the sidecar takes its settings
 */
record DrillSetup(
    List<String> command,
    int port,
    Clients clients,
    Optional<Pattern> jobDone,
    Duration lag,
    Duration startTimeout,
    Signal stopSignal,
    Map<String, String> environment) {}
