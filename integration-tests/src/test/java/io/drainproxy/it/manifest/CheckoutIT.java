package io.drainproxy.it.manifest;

import static org.assertj.core.api.Assertions.assertThat;

import io.drainproxy.it.support.Child;
import io.drainproxy.it.support.Needs;
import io.drainproxy.it.support.Project;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The launcher in a checkout that has not been built. */
class CheckoutIT {
  private static final String SLOW_MAVEN =
      """
      #!/bin/sh
      echo built >>builds
      sleep 2
      cp "$BUILT_JAR" tools/target
      """;

  @Test
  void theCommandsOfAPipeShareOneBuild(@TempDir Path checkout) throws IOException {
    Needs.program("flock");
    Child.run("cp", "-R", Project.ROOT.resolve("bin"), checkout);
    for (String folder :
        List.of("proxy/src/main", "tools/src/main", "tools/target", "k8s-examples/monitoring")) {
      Files.createDirectories(checkout.resolve(folder));
    }
    for (String pom : List.of("pom.xml", "proxy/pom.xml", "tools/pom.xml")) {
      Files.createFile(checkout.resolve(pom));
    }
    Path bin = checkout.resolve("bin");
    Files.setPosixFilePermissions(
        Files.writeString(bin.resolve("mvn"), SLOW_MAVEN),
        PosixFilePermissions.fromString("rwx------"));
    String jar = Project.ROOT.resolve("tools/target/drain-proxy.jar").toString();
    var environment = Map.of("PATH", bin + ":" + System.getenv("PATH"), "BUILT_JAR", jar);

    try (Child first = Child.startWith(environment, bin.resolve("drain-proxy"), "--version");
        Child second = Child.startWith(environment, bin.resolve("drain-proxy"), "--version")) {
      assertThat(first.awaitSuccess()).contains("drain-proxy");
      assertThat(second.awaitSuccess()).contains("drain-proxy");
    }

    assertThat(checkout.resolve("builds")).hasContent("built");
  }
}
