package io.drainproxy.tools.objects.live;

import io.drainproxy.tools.kube.Json;
import java.util.Locale;
import java.util.Optional;

/** What tells one object from another. */
public record Key(String namespace, String kind, String name) {
  static Key of(Json object) {
    String name =
        object.has("metadata", "name") ? object.name() : object.text("metadata", "generateName");
    return new Key(object.text("metadata", "namespace"), object.text("kind"), name);
  }

  /** A static pod names its Node, which makes it no more than a bare pod. */
  static Optional<Key> controllerOf(Json object) {
    return object.items("metadata", "ownerReferences").stream()
        .filter(owner -> owner.isTrue("controller") && !owner.text("kind").equals("Node"))
        .map(
            owner ->
                new Key(
                    object.text("metadata", "namespace"), owner.text("kind"), owner.text("name")))
        .findFirst();
  }

  /** Returns {@code deployment/web}. */
  public String forKubectl() {
    return kind.toLowerCase(Locale.ROOT) + "/" + name;
  }

  @Override
  public String toString() {
    return kind + "/" + name;
  }
}
