package io.drainproxy.it.tls;

import static io.drainproxy.it.support.Certificate.openssl;
import static org.assertj.core.api.Assertions.assertThat;

import io.drainproxy.it.support.Certificate;
import io.drainproxy.it.support.Child;
import io.drainproxy.it.support.Message;
import io.drainproxy.it.support.Ports;
import io.drainproxy.it.support.Sidecar;
import io.drainproxy.it.support.SidecarSetup;
import io.drainproxy.it.support.Wait;
import io.drainproxy.it.support.Wire;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Keys as they are really saved, renewed and mislaid. */
class KeysIT {
  private static final String NAME = "shop.example";
  private static final Certificate KEY = Certificate.forName(NAME);
  private static final Certificate NEXT = Certificate.forName(NAME);

  @TempDir Path folder;
  @AutoClose private Sidecar sidecar;
  private final List<Child> apps = new ArrayList<>();

  @AfterEach
  void stopApps() {
    apps.forEach(Child::close);
  }

  @Test
  void eachPortPresentsItsAppsOwnKeyInWhateverFormThatWasSaved() throws IOException {
    Certificate rsa = Certificate.make(NAME, List.of("rsa:2048"));
    Certificate root = Certificate.forName("root");
    Certificate middle = signedBy(root, "middle");
    Certificate leaf = signedBy(middle, NAME);
    Certificate locked = Certificate.forName(NAME);
    String sec1 = openssl("ecparam", "-name", "prime256v1") + openssl("ec", "-in", KEY.key());
    String password = "pass:" + Certificate.PASSWORD;
    List<String> certs =
        List.of(
            "\uFEFF" + KEY.certText().replace("\n", "\r\n"),
            openssl("x509", "-text", "-in", rsa.cert()),
            leaf.certText() + middle.certText().strip(),
            locked.certText());
    List<String> keys =
        List.of(
            sec1.replace("\n", "\r\n"),
            openssl("rsa", "-traditional", "-in", rsa.key()),
            leaf.keyText().indent(4),
            openssl("pkcs8", "-topk8", "-in", locked.key(), "-passout", password));
    List<Certificate> served = List.of(KEY, rsa, leaf, locked, NEXT);
    List<Integer> ports = served.stream().map(_ -> Ports.free()).toList();
    List<String> pairs = new ArrayList<>();
    for (int i = 0; i < served.size(); i++) {
      pairs.add(ports.get(i) + ":" + startApp(served.get(i)) + "/TLS");
    }

    sidecar =
        Sidecar.inFrontOf(0)
            .set("ports", String.join(",", pairs))
            .set("tls.cert", saved(certs))
            .set("tls.key", saved(keys))
            .set("tls.keystore", NEXT.store())
            .set("tls.password", Certificate.PASSWORD)
            .start();

    List<Certificate> trusted = List.of(KEY, rsa, root, locked, NEXT);
    for (int i = 0; i < served.size(); i++) {
      assertThat(new Curl(trusted.get(i), NAME, ports.get(i)).get("/tls")).startsWith(NAME);
    }
    assertThat(sidecar.metric("drain_requests_total")).isEqualTo(served.size());
    assertThat(sidecar.log() + sidecar.status()).doesNotContain(Certificate.PASSWORD, "WARN");
  }

  @Test
  void aRenewalIsPickedUpAndABadOneKeepsTheOldKey() throws IOException {
    mount(KEY, KEY);
    sidecar = onVolume(startApp(KEY)).start();
    try (Wire before = Certificate.connect(KEY.context(), sidecar.port())) {
      mount(NEXT, KEY);
      sidecar.process().awaitOutput("is not the key of the first certificate");
      assertThat(sidecar.log()).containsOnlyOnce("keeping the old key");
      assertThat(new Curl(KEY, NAME, sidecar.port()).get("/tls")).startsWith(NAME);

      mount(NEXT, NEXT);
      Curl trustingTheNew = new Curl(NEXT, NAME, sidecar.port());
      Wait.untilAsserted(() -> assertThat(trustingTheNew.failure("/tls")).isEmpty());

      assertThat(before.exchange(Message.get("/call?1")).body()).isEqualTo("ok");
      assertThat(sidecar.metric("drain_requests_total")).isEqualTo(3);
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aRenewalToAnotherKindOfKeyServesTls12BeforeTheAppHasLoadedIt(boolean toRsa)
      throws IOException {
    Certificate rsa = Certificate.make(NAME, List.of("rsa:2048"));
    Certificate old = toRsa ? KEY : rsa;
    Certificate renewed = toRsa ? rsa : KEY;
    mount(old, old);
    sidecar = onVolume(startApp(old)).start();

    mount(renewed, renewed);

    Curl curl = new Curl(renewed, NAME, sidecar.port());
    Wait.untilAsserted(() -> assertThat(curl.failure("/tls")).isEmpty());
    assertThat(curl.get("/tls", "--tls-max", "1.2")).contains("TLSv1.2");
  }

  @Test
  void anAppThatSeesARenewalFirstIsStillRead() throws IOException {
    mount(KEY, KEY);
    sidecar = onVolume(startApp(NEXT)).start();

    mount(NEXT, NEXT);

    assertThat(new Curl(NEXT, NAME, sidecar.port()).get("/tls")).startsWith(NAME);
    assertThat(sidecar.metric("drain_requests_total")).isEqualTo(1);
  }

  @Test
  void aSecretThatTheAppHasYetToFillDoesNotStopThePod() throws IOException {
    swapData(Files.createTempDirectory(folder, ".."));
    sidecar = onVolume(startApp(KEY)).start();
    Curl curl = new Curl(KEY, NAME, sidecar.port());
    assertThat(sidecar.log()).contains("does not exist; TLS is relayed opaque until");
    assertThat(curl.get("/tls")).startsWith(NAME);

    mount(KEY, KEY);

    Wait.until(
        "a request is read",
        () -> !curl.get("/tls").isEmpty() && sidecar.metric("drain_requests_total") > 0);
  }

  @ParameterizedTest
  @CsvSource({
    "tls.key, missing, does not exist",
    "tls.key, another's, is not the key of the first certificate in tls.cert",
    "tls.key, certificate, holds no PEM private key",
    "tls.key, content, 'expected the path of a file, not its content'",
    "tls.key, folder, is not a file",
    "tls.cert, store, holds no PEM certificate",
    "tls.keystore, store, does not open with tls.password",
    "tls.keystore, certificate, is not a PKCS12 store"
  })
  void aKeyThatCannotBeUsedGetsOneLine(String setting, String given, String cause) {
    Object value =
        switch (given) {
          case "another's" -> NEXT.key();
          case "certificate" -> KEY.cert();
          case "content" -> KEY.keyText();
          case "folder" -> folder;
          case "store" -> KEY.store();
          default -> folder.resolve(given);
        };
    SidecarSetup setup = KEY.sidecar(Ports.free()).set("tls.password", "wrong-s3cret");

    try (Child process = setup.set(setting, value).launch()) {
      assertThat(process.awaitExit()).isEqualTo(2);
      assertThat(process.output().lines()).singleElement().asString().contains(setting, cause);
      assertThat(process.output()).doesNotContain("s3cret", KEY.keyText().split("\n")[1]);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"rsa-pss", "rsa:2048 -pkeyopt rsa_keygen_primes:3"})
  void aKeyThatBoringSslCannotUseLeavesItsPortUnread(String kind) {
    Certificate key = Certificate.make(NAME, List.of(kind.split(" ")));

    sidecar = key.sidecar(startApp(key)).start();

    assertThat(new Curl(key, NAME, sidecar.port()).get("/tls")).startsWith(NAME);
    assertThat(sidecar.metric("drain_requests_total")).isZero();
    assertThat(sidecar.log()).containsOnlyOnce("a key that BoringSSL cannot use");
  }

  private int startApp(Certificate key) {
    int port = Ports.free();
    apps.add(key.nodeApp(port));
    return port;
  }

  private static Certificate signedBy(Certificate issuer, String name) {
    return Certificate.make(
        name, List.of("rsa:2048", "-CA", issuer.cert(), "-CAkey", issuer.key()));
  }

  private String saved(List<String> contents) throws IOException {
    List<String> files = new ArrayList<>();
    for (String content : contents) {
      files.add(Files.writeString(Files.createTempFile(folder, "", ".pem"), content).toString());
    }
    return String.join(", ", files);
  }

  private SidecarSetup onVolume(int appPort) {
    return new Certificate(folder.resolve("tls.crt"), folder.resolve("tls.key"), folder)
        .sidecar(appPort);
  }

  /** Updates the folder as the kubelet updates a Secret's volume. */
  private void mount(Certificate cert, Certificate key) throws IOException {
    Path data = Files.createTempDirectory(folder, "..");
    Files.copy(cert.cert(), data.resolve("tls.crt"));
    Files.copy(key.key(), data.resolve("tls.key"));
    swapData(data);
    for (String name : List.of("tls.crt", "tls.key")) {
      if (!Files.isSymbolicLink(folder.resolve(name))) {
        Files.createSymbolicLink(folder.resolve(name), Path.of("..data", name));
      }
    }
  }

  private void swapData(Path data) throws IOException {
    Path link = Files.createSymbolicLink(folder.resolve("..data_tmp"), data.getFileName());
    Files.move(link, folder.resolve("..data"), StandardCopyOption.ATOMIC_MOVE);
  }
}
