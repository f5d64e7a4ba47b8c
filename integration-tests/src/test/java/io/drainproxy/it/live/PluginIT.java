package io.drainproxy.it.live;

import static org.assertj.core.api.Assertions.assertThat;

import io.drainproxy.it.cluster.OnCluster;
import io.drainproxy.it.support.Child;
import io.drainproxy.it.support.Needs;
import io.drainproxy.it.support.Project;
import java.io.File;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The launcher under the names that kubectl looks for, and completion in real shells. */
class PluginIT {
  private static final Path BIN = Project.ROOT.resolve("bin");
  private static final Map<String, String> ON_PATH =
      Map.of("PATH", BIN + File.pathSeparator + System.getenv("PATH"));

  @Test
  void theArchiveWorksAsAPluginAndNamesItselfSo(@TempDir Path folder) {
    Project.unpackArchive(folder);
    Path plugin = folder.resolve("bin/kubectl-drain_proxy");

    assertThat(Child.run(plugin))
        .startsWith("Usage: kubectl drain-proxy COMMAND")
        .doesNotContain("runs the sidecar");
    assertThat(Child.run(plugin, "drill", "--help"))
        .contains("or: kubectl drain-proxy drill --cluster");
  }

  @Test
  @OnCluster
  void kubectlFindsThePlugin() {
    assertThat(run("kubectl", "drain-proxy", "status", "--help"))
        .startsWith("Usage: kubectl drain-proxy status");
  }

  @Test
  void bashCompletes() {
    String script =
        """
        source <(drain-proxy completion bash)
        COMP_WORDS=(drain-proxy drill --protocol ht) COMP_CWORD=3 COMP_LINE="${COMP_WORDS[*]}"
        _complete_drain-proxy
        echo "${COMPREPLY[*]}"
        """;

    assertThat(run("bash", "-c", script)).isEqualTo("http1 http2\n");
  }

  @Test
  @Tag("extras")
  void zshCompletesWhatIsTyped() {
    String script =
        """
        zmodload zsh/zpty
        zpty shell zsh -f
        zpty -w shell 'autoload compinit; compinit -u -D; source <(drain-proxy completion zsh)'
        zpty -w -n shell $'drain-proxy dril\\t--protocol g\\t'
        zpty -r -m shell line '*rpc*' && print -r -- "$line"
        zpty -d shell
        """;

    // Whether zsh redraws the space between the words depends on how early the keys come.
    String shown =
        run(Needs.program("zsh"), "-fc", script).replaceAll("\\e\\[[0-9;?]*[A-Za-z]|\\x08", "");
    assertThat(shown).containsPattern("drill +--protocol +grpc");
  }

  private static String run(Object... command) {
    try (Child child = Child.startWith(ON_PATH, command)) {
      return child.awaitSuccess();
    }
  }
}
