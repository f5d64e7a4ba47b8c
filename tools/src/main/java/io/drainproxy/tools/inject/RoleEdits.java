package io.drainproxy.tools.inject;

import io.drainproxy.tools.objects.EventRole;
import io.drainproxy.tools.objects.Resource;
import io.drainproxy.tools.objects.Workload;
import io.drainproxy.tools.yaml.Node;
import io.drainproxy.tools.yaml.YamlFile;
import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;

/** Keeps each workload's {@link EventRole} in step with its sidecar. */
final class RoleEdits {

  private final Notes notes;
  private final List<EventRole> former;
  private final List<Node> added = new ArrayList<>();

  /** Make it before the workloads are changed. */
  RoleEdits(List<Workload> workloads, Notes notes) {

    this.notes = notes;
    former = workloads.stream().map(EventRole::new).filter(EventRole::isWanted).toList();
  }

  /** Adds what a workload needs and the input lacks. */
  void add(Workload workload) {
    EventRole role = new EventRole(workload);
    if (!role.isWanted() || workload.isOwned()) {
      return;
    }
    if (find(EventRole.ROLE, role).isEmpty()) {
      added.add(role.role());
    }
    if (find(EventRole.BINDING, role).isEmpty()) {
      added.add(role.binding());
      notes.add(
          workload, "service account %s may now create Events".formatted(role.serviceAccount()));
    }
  }

  /** Revises the objects in the input, and takes out those that no sidecar needs any more. */
  void follow(List<YamlFile> files) {
    Set<Node> unwanted = Collections.newSetFromMap(new IdentityHashMap<>());
    for (EventRole role : former) {
      if (role.isWanted()) {
        find(EventRole.BINDING, role).stream()
            .filter(binding -> !binding.get("subjects").named(role.serviceAccount()).isPresent())
            .forEach(binding -> binding.put("subjects", role.binding().get("subjects")));
      } else {
        unwanted.addAll(find(EventRole.ROLE, role));
        unwanted.addAll(find(EventRole.BINDING, role));
        notes.add(
            role.workload(),
            "applying this deletes nothing; for its Role, run: kubectl delete role,rolebinding "
                + role.name());
      }
    }
    if (!unwanted.isEmpty()) {
      files.forEach(file -> file.remove(unwanted::contains));
    }
  }

  /** Returns the objects to print after the input. */
  List<Node> added() {
    return added;
  }

  private List<Node> find(String type, EventRole role) {
    return role.find(type).stream().map(Resource::root).toList();
  }
}
