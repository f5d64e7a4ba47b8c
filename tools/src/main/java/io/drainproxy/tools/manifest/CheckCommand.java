package io.drainproxy.tools.manifest;

import static io.drainproxy.tools.text.Words.counted;

import io.drainproxy.config.UserError;
import io.drainproxy.tools.manifest.check.Checker;
import io.drainproxy.tools.manifest.check.Fault;
import io.drainproxy.tools.manifest.model.Manifests;
import io.drainproxy.tools.manifest.yaml.Node;
import io.drainproxy.tools.text.Terminal;
import java.io.PrintWriter;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** {@code drain-proxy check}. */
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

  @Override
  public Integer call() {
    Manifests manifests = new Manifests(inputs.read());
    // This is what a failed command before the pipe leaves, and it must not pass for "no faults".
    if (manifests.isEmpty()) {
      throw new UserError("the input holds no Kubernetes object");
    }
    Checker.Result result = Checker.check(manifests);
    PrintWriter out = spec.commandLine().getOut();
    if (json) {
      out.println(asJson(result));
    } else {
      print(result, out);
    }
    return result.faults().isEmpty() ? 0 : 1;
  }

  private static void print(Checker.Result result, PrintWriter out) {
    for (Fault fault : result.faults()) {
      out.println(
          Terminal.safe(
              "%s: %s: %s [%s]"
                  .formatted(fault.place(), fault.resource(), fault.problem(), fault.rule())));
      out.println("  fix: " + Terminal.safe(fault.fix()));
    }
    result.unchecked().forEach(line -> out.println(Terminal.safe(line + " [not checked]")));
    int without = result.workloads() - result.withSidecar();
    out.printf(
        "%s in %s with the sidecar%s%n",
        counted(result.faults().size(), "fault"),
        counted(result.withSidecar(), "workload"),
        without == 0 ? "" : "; " + counted(without, "workload") + " without it");
  }

  private static Node asJson(Checker.Result result) {
    Node json =
        Node.mapping()
            .put("workloads", result.workloads())
            .put("with_sidecar", result.withSidecar());
    Node faults = json.sequenceAt("faults");
    for (Fault fault : result.faults()) {
      faults.add(
          Node.mapping()
              .put("file", fault.place().file())
              .put("line", fault.place().line())
              .put("rule", fault.rule())
              .put("resource", fault.resource())
              .put("problem", fault.problem())
              .put("fix", fault.fix()));
    }
    Node unchecked = json.sequenceAt("not_checked");
    result.unchecked().forEach(line -> unchecked.add(Node.of(line)));
    return json;
  }
}
