package io.drainproxy.benchmarks;

import java.io.IOException;
import java.nio.file.Path;

/**
 * The TLS 1.3 that both legs of every proxy use. The load offers nothing else, and the app accepts
 * nothing else.
 *
 * @param pem the certificate and its P-256 key
 */
record Tls(Path pem) {
  /** What OpenSSL 3.5 and BoringSSL both choose by themselves. */
  static final String GROUP = "X25519MLKEM768";

  static final String CIPHER = "TLS_AES_128_GCM_SHA256";

  static Tls create(Path folder) throws IOException, InterruptedException {
    String pem = folder.resolve("app.pem").toString();
    Programs.output(
        Peers.program("openssl"),
        "req",
        "-x509",
        "-newkey",
        "ec",
        "-pkeyopt",
        "ec_paramgen_curve:P-256",
        "-nodes",
        "-subj",
        "/CN=app",
        "-keyout",
        pem,
        "-out",
        pem);
    return new Tls(Path.of(pem));
  }

  String nginxDirectives() {
    return "ssl_certificate " + pem + "; ssl_certificate_key " + pem + ";";
  }
}
