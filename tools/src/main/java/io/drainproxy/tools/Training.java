package io.drainproxy.tools;

import java.io.IOException;
import java.io.PrintWriter;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/**
 * Runs each short command once, so that the launcher can list the classes that they load and keep
 * those in its cache. It calls no cluster: the program {@code true} takes kubectl's place.
 */
public final class Training {
  private static final String SAMPLE =
      """
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: web}
      spec:
        selector: {matchLabels: {app: web}}
        template:
          metadata:
            labels: {app: web}
          spec:
            containers:
              - name: app
                image: example.com/web:1
                ports:
                  - {name: http, containerPort: 8080}
                readinessProbe: {httpGet: {port: http}}
                resources: {requests: {cpu: 100m}, limits: {memory: 1Gi}}
                lifecycle: {preStop: {exec: {command: [sleep, '5']}}}
      ---
      apiVersion: v1
      kind: Service
      metadata: {name: web}
      spec:
        selector: {app: web}
        ports: [{port: 80, targetPort: 8080}]
      """;

  private Training() {}

  /** Takes a folder for its files. */
  public static void main(String[] args) throws IOException {
    Path plain = Files.writeString(Path.of(args[0], "plain.yaml"), SAMPLE);
    Path injected = Path.of(args[0], "injected.yaml");
    try (Writer out = Files.newBufferedWriter(injected)) {
      run(out, "inject", plain.toString());
    }
    for (String command : List.of("check", "audit", "uninject")) {
      run(Writer.nullWriter(), command, plain.toString());
      run(Writer.nullWriter(), command, injected.toString());
    }
    for (String line :
        List.of(
            "--help",
            "--version",
            "completion bash",
            "__complete inject --",
            "install --api-version=v1 --kubectl=true",
            "audit -A --json --kubectl=true",
            "reports --kubectl=true")) {
      run(Writer.nullWriter(), line.split(" ", -1));
    }
  }

  private static void run(Writer out, String... words) {
    new Cli().run(new PrintWriter(out), new PrintWriter(Writer.nullWriter()), words);
  }
}
