package io.drainproxy.tools.audit;

import io.drainproxy.config.UserError;
import io.drainproxy.tools.objects.Inputs;
import io.drainproxy.tools.objects.ObjectTree;
import io.drainproxy.tools.objects.live.PodGroup;
import io.drainproxy.tools.policy.Finding.Severity;
import io.drainproxy.tools.policy.rules.Rules;
import io.drainproxy.tools.text.Terminal;
import java.io.PrintWriter;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/**
 * {@code drain-proxy check}: the findings of {@code audit}, listed by line, with a narrower exit
 * code.
 */
@Command(
    name = "check",
    description = {
      "Finds mistakes in how Kubernetes manifests use the sidecar.",
      "Exits with 1 if there are any, and with 2 if it cannot read the input."
    })
public final class CheckCommand implements Callable<Integer> {
  @Spec CommandSpec spec = CommandSpec.create();
  @Mixin Inputs inputs = new Inputs();

  @Option(names = "--json", description = "Print the result as JSON.")
  boolean json;

  @Option(
      names = "--strict",
      description =
          "Exit with 1 for a risk too, such as a workload that needs the sidecar and lacks it.")
  boolean strict;

  @Override
  public Integer call() {
    ObjectTree tree = new ObjectTree(inputs.read());
    // This is what a failed command before the pipe leaves, and it must not pass for "no faults".
    if (tree.isEmpty()) {
      throw new UserError("the input holds no Kubernetes object");
    }

    CheckOutput output =
        new CheckOutput(
            tree.workloads().stream().map(it -> Rules.assess(it, new PodGroup())).toList());
    PrintWriter out = spec.commandLine().getOut();
    if (json) {
      out.println(output.json());
    } else {
      output.lines().forEach(line -> out.println(Terminal.safe(line)));
    }
    return output.count(Severity.FAULT) > 0 || (strict && output.count(Severity.RISK) > 0) ? 1 : 0;
  }
}
