package io.drainproxy.tools.manifest;

import static io.drainproxy.tools.manifest.Samples.WEB;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.drainproxy.tools.objects.SidecarImage;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SidecarImageTest {
  private static final String BUILT = System.getProperty("built.image");

  @Test
  void theCommandsNameTheImageThatTheBuildWasGiven() {
    assertThat(Run.inject(WEB).output()).contains("image: " + BUILT + "\n");
    assertThat(Run.inject(WEB, "--help").output().replaceAll("\\s", "")).contains(BUILT);
    assertThat(Run.on("audit", WEB.getBytes(UTF_8)).out()).contains("use the image " + BUILT + ";");
  }

  @Test
  void theHelmPluginHasThisVersion() throws IOException {
    assertThat(Files.readAllLines(Path.of("../k8s-examples/helm-plugin/plugin.yaml")))
        .contains("version: " + System.getProperty("built.version"));
  }

  @ParameterizedTest
  @CsvSource({
    "drain-proxy:0.1.0, true, true",
    "example.com:5000/ops/sidecar:1.9.0, true, true",
    "example.com:5000/ops/sidecar:1.9.0@sha256:ab, true, false",
    "example.com/mirror/drain-proxy:v1.2.3, true, false",
    "drain-proxy:0.1.0-patched, true, false",
    "drain-proxy:1.10.0, false, false",
    "example.com:5000/ops/sidecar:2.0.0, false, false",
    "example.com:5000/ops/sidecar, false, false",
    "example.com/other:0.1.0, false, false",
    "drain-proxy:latest, false, false"
  })
  void onlyAnEarlierDefaultIsReplacedUnasked(String image, boolean older, boolean replaced) {
    for (String tag : new String[] {":1.10.0", ":stable", "@sha256:cd", ":1.10.0@sha256:cd"}) {
      SidecarImage usual = new SidecarImage("example.com:5000/ops/sidecar" + tag, "1.10.0-rc.1");

      assertThat(usual.isNewerThan(image)).isEqualTo(older);
      assertThat(usual.succeeds(image)).isEqualTo(replaced);
    }
  }
}
