package io.drainproxy.tools.manifest;

import static io.drainproxy.tools.manifest.Samples.UNNAMED;
import static io.drainproxy.tools.manifest.Samples.edit;
import static org.assertj.core.api.Assertions.assertThat;

import io.drainproxy.tools.objects.ObjectTree;
import io.drainproxy.tools.yaml.YamlFile;
import java.util.List;
import org.junit.jupiter.api.Test;

class TlsPortsTest {
  private static final String UNPROBED = edit(UNNAMED, "httpGet:", "tcpSocket:");
  private static final String WEBHOOK =
      """
      ---
      kind: ValidatingWebhookConfiguration
      webhooks: [{clientConfig: {service: {namespace: shop, name: web, port: 80}}}]
      """;

  @Test
  void eachKindOfEvidenceIsNamed() {
    assertThat(sign(UNPROBED + "      name: tls-api\n", 8080)).isEqualTo("it is named tls-api");
    assertThat(sign(UNPROBED + "      appProtocol: kubernetes.io/wss\n", 8080))
        .isEqualTo("its appProtocol is kubernetes.io/wss");
    assertThat(sign(UNPROBED.replace("8080", "8443"), 8443)).isEqualTo("its number is 8443");
    assertThat(sign(edit(UNNAMED, "path: /health", "scheme: HTTPS"), 8080)).contains("probe");
    assertThat(sign(UNPROBED + WEBHOOK, 8080)).startsWith("ValidatingWebhookConfiguration/");
  }

  @Test
  void evidenceOfPlainTextOutweighsANameOrANumber() {
    assertThat(sign(UNPROBED, 8080)).isEmpty();
    assertThat(sign(UNNAMED + "      name: https\n", 8080)).isEmpty();
    assertThat(sign(UNPROBED.replace("8080", "8443") + "      name: http\n", 8443)).isEmpty();
    assertThat(sign(UNPROBED + edit(WEBHOOK, "port: 80", "port: 443"), 8080)).isEmpty();
  }

  private static String sign(String yaml, int port) {
    ObjectTree manifests = new ObjectTree(List.of(new YamlFile("test", yaml)));
    return manifests.tlsPorts().sign(manifests.workloads().getFirst(), port).orElse("");
  }
}
