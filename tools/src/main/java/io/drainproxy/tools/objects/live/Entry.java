package io.drainproxy.tools.objects.live;

import io.drainproxy.tools.objects.Container;
import io.drainproxy.tools.objects.Resource;
import io.drainproxy.tools.objects.Workload;
import io.drainproxy.tools.yaml.Node;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * One workload, as it is to be judged.
 *
 * @param root an object of a kind that the rules know, whose pod is the one that really runs
 * @param source the object that holds its template
 * @param operator what would undo a change to that object, or holds a template that is out of reach
 */
public record Entry(Key key, Node root, Key source, Optional<Key> operator, PodGroup pods) {
  static Entry of(Key key, Node object, Key source, Optional<Key> owner, PodGroup pods) {
    object.get("metadata").remove("ownerReferences");
    boolean isKnown =
        Workload.podOf(new Resource(object)).get("spec", Container.ORDINARY).isPresent();
    Node root = isKnown ? object : asPod(key, object.get("spec", "template"), pods);
    Optional<Key> operator = isKnown ? owner : owner.or(() -> Optional.of(key));
    Node template = Workload.podOf(new Resource(root));
    if (template.get("spec", Container.ORDINARY).isPresent() && pods.newest().isPresent()) {
      PodGroup.Sample pod = pods.newest().get();
      pods.setAdmitted(
          pod.hasSidecar()
              && Stream.of(Container.ORDINARY, Container.INIT)
                  .flatMap(
                      list ->
                          template.get("spec", list).items().stream()
                              .map(it -> new Container(list, it)))
                  .noneMatch(Container::isProxy));
      LivePod.apply(pod, template, pods.isAdmitted());
    }
    return new Entry(key, root, source, operator, pods);
  }

  /** The rules know nothing of this kind, but can judge the pod that it makes. */
  private static Node asPod(Key key, Node template, PodGroup pods) {
    Node pod =
        template.get("spec").isPresent()
            ? template
            : pods.newest().map(it -> it.tree().get()).orElseGet(Node::mapping);
    pod.put("apiVersion", "v1").put("kind", "Pod");
    pod.mappingAt("metadata")
        .put("name", key.name())
        .put("namespace", key.namespace())
        .remove("ownerReferences");
    return pod;
  }
}
