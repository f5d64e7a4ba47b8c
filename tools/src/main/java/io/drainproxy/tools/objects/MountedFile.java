package io.drainproxy.tools.objects;

import io.drainproxy.tools.yaml.Node;
import java.util.Optional;

/** Follows a path in a container, through its mounts, to a key of a ConfigMap. */
final class MountedFile {
  private MountedFile() {}

  static Optional<Node> find(Workload workload, Node container, String path) {
    for (Node mount : container.get("volumeMounts").items()) {
      String folder = mount.get("mountPath").text().replaceFirst("/$", "");
      if (path.equals(folder) || path.startsWith(folder + "/")) {
        String file =
            (mount.get("subPath").text() + path.substring(folder.length())).replaceFirst("^/", "");
        Node source =
            workload.spec().get("volumes").named(mount.get("name").text()).get("configMap");
        String key =
            source.get("items").items().stream()
                .filter(item -> item.get("path").text().equals(file))
                .map(item -> item.get("key").text())
                .findFirst()
                .orElse(file);
        return workload
            .configMap(source.get("name").text())
            .map(data -> data.get(key))
            .filter(Node::isPresent);
      }
    }
    return Optional.empty();
  }
}
