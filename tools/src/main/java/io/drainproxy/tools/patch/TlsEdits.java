package io.drainproxy.tools.patch;

import io.drainproxy.tools.objects.Container;
import io.drainproxy.tools.objects.TlsMount;
import io.drainproxy.tools.objects.TlsSecret;
import io.drainproxy.tools.objects.Workload;
import io.drainproxy.tools.policy.Injection;
import io.drainproxy.tools.yaml.Node;
import java.util.List;

/**
 * Mounts the Secrets that the sidecar's settings name. Each gets a volume of its own, since the
 * app's may have a mode that only the app's user can read.
 */
final class TlsEdits {
  private TlsEdits() {}

  static void apply(
      Workload workload, Injection injection, Container proxy, ReplacedValues replaced) {
    Node sidecar = proxy.node();
    sidecar
        .get("volumeMounts")
        .removeItems(old -> old.get("name").text().startsWith(TlsMount.VOLUME));
    sidecar.prune("volumeMounts");
    int count = 0;
    for (TlsMount mount : TlsMount.of(injection.settings())) {
      String name = TlsMount.VOLUME + ++count;
      // The app may make the Secret itself, once it has started.
      Node source = Node.mapping().put("secretName", mount.secret()).put("optional", Node.of(true));
      if (hasUnknownFiles(new TlsSecret(workload, mount.secret()), mount, injection)) {
        source.put("items", eitherPair());
      }
      replaced.addNamed(
          "spec/volumes", workload.spec(), Node.mapping().put("name", name).put("secret", source));
      Node mounted = Node.mapping().put("name", name).put("mountPath", mount.folder());
      sidecar.sequenceAt("volumeMounts").add(mounted.put("readOnly", Node.of(true)));
    }
  }

  /** An app that does not mount its Secret reads it from the API, so nothing shows the names. */
  private static boolean hasUnknownFiles(TlsSecret secret, TlsMount mount, Injection injection) {
    List<String> usual =
        List.of(
            mount.folder() + "/" + TlsSecret.USUAL.cert(),
            mount.folder() + "/" + TlsSecret.USUAL.key());
    return secret.files().isEmpty()
        && secret.volume().isEmpty()
        && TlsMount.filesOf(injection.settings())
            .filter(it -> it.startsWith(mount.folder() + "/"))
            .allMatch(usual::contains);
  }

  /** The kubelet passes over the items that an optional Secret lacks. */
  private static Node eitherPair() {
    Node items = Node.sequence();
    for (TlsSecret.Pair pair : List.of(TlsSecret.KNATIVE, TlsSecret.USUAL)) {
      items.add(Node.mapping().put("key", pair.cert()).put("path", TlsSecret.USUAL.cert()));
      items.add(Node.mapping().put("key", pair.key()).put("path", TlsSecret.USUAL.key()));
    }
    return items;
  }
}
