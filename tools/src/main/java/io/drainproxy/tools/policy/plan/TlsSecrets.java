package io.drainproxy.tools.policy.plan;

import io.drainproxy.config.Settings;
import io.drainproxy.tools.objects.TlsMount;
import io.drainproxy.tools.objects.TlsSecret;
import io.drainproxy.tools.objects.Workload;
import io.drainproxy.tools.policy.Choice;
import io.drainproxy.tools.policy.ProxiedPort;
import io.drainproxy.tools.policy.TlsRequest;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Decides which ports {@code --tls-secret} marks, and names their keys in the sidecar's settings.
 */
final class TlsSecrets {
  private static final String SUFFIX = "/tls";
  private static final String CERT = Settings.variableOf("tls.cert");
  private static final String KEY = Settings.variableOf("tls.key");
  private static final String KEYSTORE = Settings.variableOf("tls.keystore");
  private static final List<String> FILES = List.of(CERT, KEY, KEYSTORE);

  private final Workload workload;
  private final Map<String, String> variables;
  private final List<TlsRequest> requests;

  TlsSecrets(Draft draft) {
    this.workload = draft.workload;
    this.variables = draft.variables;
    this.requests = draft.choices.list(Choice.TLS_SECRET).stream().map(TlsRequest::parse).toList();
  }

  /** Returns the chosen settings, with the files of keys as they are among the planned ones. */
  static Map<String, String> withKeys(Map<String, String> chosen, Map<String, String> planned) {
    Map<String, String> settings = new LinkedHashMap<>(chosen);
    FILES.forEach(name -> settings.compute(name, (_, _) -> planned.get(name)));
    return settings;
  }

  /** Returns the ports with their marks, and brings the variables into line with those. */
  List<ProxiedPort> plan(List<ProxiedPort> ports) {
    List<ProxiedPort> marked = new ArrayList<>();
    for (ProxiedPort port : ports) {
      List<TlsMount> mounts =
          requests.stream()
              .filter(it -> it.port().isEmpty() ? isLikely(port, ports) : it.names(workload, port))
              .map(it -> new TlsMount(port.original(), it.secret()))
              .toList();
      if (!mounts.isEmpty()) {
        dropFiles(old -> old.port() == port.original() && !mounts.contains(old));
        mounts.forEach(this::addFiles);
      }
      marked.add(mounts.isEmpty() ? port : port.withSuffix(SUFFIX));
    }
    dropFiles(old -> ports.stream().noneMatch(port -> port.original() == old.port()));
    return marked;
  }

  private boolean isLikely(ProxiedPort port, List<ProxiedPort> all) {
    return all.size() == 1
        || port.suffix().equals(SUFFIX)
        || (port.suffix().isEmpty()
            && workload.tree().tlsPorts().sign(workload, port.original()).isPresent());
  }

  /** {@code --set} can name other files in the Secret, such as a store. */
  private void addFiles(TlsMount mount) {
    if (Stream.of(CERT, KEYSTORE)
        .flatMap(this::files)
        .noneMatch(file -> TlsMount.holding(file).equals(Optional.of(mount)))) {
      TlsSecret.Pair names = new TlsSecret(workload, mount.secret()).pair().orElse(TlsSecret.USUAL);
      variables.merge(CERT, mount.folder() + "/" + names.cert(), (old, added) -> old + "," + added);
      variables.merge(KEY, mount.folder() + "/" + names.key(), (old, added) -> old + "," + added);
    }
  }

  private void dropFiles(Predicate<TlsMount> unwanted) {
    for (String name : FILES) {
      List<String> all = files(name).toList();
      List<String> kept =
          all.stream().filter(file -> TlsMount.holding(file).filter(unwanted).isEmpty()).toList();
      if (kept.size() < all.size()) {
        variables.compute(name, (_, _) -> kept.isEmpty() ? null : String.join(",", kept));
      }
    }
  }

  private Stream<String> files(String name) {
    return Stream.of(variables.getOrDefault(name, "").split("[,\\r\\n]")).map(String::strip);
  }
}
