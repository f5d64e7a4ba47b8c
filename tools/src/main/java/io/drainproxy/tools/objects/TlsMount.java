package io.drainproxy.tools.objects;

import io.drainproxy.config.Settings;
import io.drainproxy.config.TlsKey;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * A Secret that {@code inject} mounts in the sidecar for one port of the app. Its folder names
 * both, so the sidecar's settings alone say what is to be mounted.
 */
public record TlsMount(int port, String secret) {
  public static final String VOLUME = "drain-proxy-tls-";
  public static final String ROOT = "/etc/drain-proxy/tls/";
  public static final String SECRET_NAME = "[a-z0-9](?:[a-z0-9.-]*[a-z0-9])?";

  private static final Pattern FILE = Pattern.compile(ROOT + "(\\d{1,5})/(" + SECRET_NAME + ")/.+");

  /** Returns the mount that holds this file, if it is one of {@code inject}'s. */
  public static Optional<TlsMount> holding(String file) {
    Matcher form = FILE.matcher(file);
    return form.matches()
        ? Optional.of(new TlsMount(Integer.parseInt(form.group(1)), form.group(2)))
        : Optional.empty();
  }

  public static List<TlsMount> of(Settings settings) {
    return filesOf(settings).flatMap(file -> holding(file).stream()).distinct().toList();
  }

  /** Returns every file that the sidecar reads a key from. */
  public static Stream<String> filesOf(Settings settings) {
    return settings.tlsKeys().stream()
        .flatMap(
            key ->
                switch (key) {
                  case TlsKey.Pem pem -> Stream.of(pem.cert(), pem.key());
                  case TlsKey.Keystore store -> Stream.of(store.file());
                })
        .map(Path::toString);
  }

  public String folder() {
    return ROOT + port + "/" + secret;
  }
}
