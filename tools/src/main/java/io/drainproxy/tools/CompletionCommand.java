package io.drainproxy.tools;

import io.drainproxy.config.UserError;
import java.io.PrintWriter;
import picocli.AutoComplete;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** {@code drain-proxy completion}. One script serves both shells. */
@Command(
    name = "completion",
    description = "Print a script that completes commands and options in a shell.",
    footer = {
      "%nIn ~/.bashrc:  source <(drain-proxy completion bash)",
      "In ~/.zshrc:  source <(drain-proxy completion zsh)"
    })
final class CompletionCommand implements Runnable {
  @Spec CommandSpec spec = CommandSpec.create();

  @Parameters(paramLabel = "SHELL", description = "bash or zsh.")
  String shell = "";

  @Override
  public void run() {
    if (!shell.strip().matches("(?i)(.*/)?(bash|zsh)")) {
      throw new UserError("no completion for \"" + shell + "\": expected bash or zsh");
    }
    PrintWriter out = spec.commandLine().getOut();
    out.print(AutoComplete.bash("drain-proxy", spec.root().commandLine()));
    out.flush();
  }
}
