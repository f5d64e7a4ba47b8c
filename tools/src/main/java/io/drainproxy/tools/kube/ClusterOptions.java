package io.drainproxy.tools.kube;

import io.drainproxy.config.UserError;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** kubectl's own options for choosing a cluster and one namespace in it. Use it as a mixin. */
public class ClusterOptions {
  @Option(
      names = "--context",
      paramLabel = "NAME",
      description = "The kubectl context. Default: the current one.")
  @Nullable String context;

  @Option(
      names = {"-n", "--namespace"},
      paramLabel = "NAME",
      description = "The namespace. Default: the context's.")
  @Nullable String namespace;

  @Option(
      names = "--kubeconfig",
      paramLabel = "FILE",
      description = "kubectl's file of contexts. Default: as for kubectl.")
  @Nullable String kubeconfig;

  @Option(
      names = "--kubectl",
      paramLabel = "PROGRAM",
      description = "The program to call. Default: kubectl, on the PATH.")
  String program = "kubectl";

  /**
   * Finds the context, logs in and checks that the server answers.
   *
   * @throws UserError with the cause, if any of that fails
   */
  public Kubectl connect() {
    List<String> command = command();
    given("--context", context).ifPresent(name -> command.add("--context=" + name));
    return Kubectl.connect(command, given("--namespace", namespace), allNamespaces());
  }

  boolean allNamespaces() {
    return false;
  }

  private List<String> command() {
    List<String> command = new ArrayList<>(List.of(program));
    given("--kubeconfig", kubeconfig).ifPresent(file -> command.add("--kubeconfig=" + file));
    return command;
  }

  /** kubectl takes an empty value, as an unset shell variable leaves, for "the current one". */
  private static Optional<String> given(String option, @Nullable String value) {
    if (value != null && value.isBlank()) {
      throw new UserError(option + " is empty: give it a value, or leave it out");
    }
    return Optional.ofNullable(value).map(String::strip);
  }
}
