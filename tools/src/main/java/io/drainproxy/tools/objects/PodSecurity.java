package io.drainproxy.tools.objects;

import io.drainproxy.tools.yaml.Node;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** The Pod Security Standards, and what else decides whether a pod may have the redirect. */
public final class PodSecurity {
  public static final String ENFORCE = "pod-security.kubernetes.io/enforce";

  /** Matches the usual names of gVisor's RuntimeClass. */
  public static final String GVISOR = ".*(gvisor|runsc).*";

  public static final Set<String> VOLUMES =
      Set.of(
          "name",
          "configMap",
          "csi",
          "downwardAPI",
          "emptyDir",
          "ephemeral",
          "image",
          "persistentVolumeClaim",
          "projected",
          "secret");
  public static final Set<String> SYSCTLS =
      Set.of(
          "kernel.shm_rmid_forced",
          "net.ipv4.ip_local_port_range",
          "net.ipv4.ip_local_reserved_ports",
          "net.ipv4.ip_unprivileged_port_start",
          "net.ipv4.ping_group_range",
          "net.ipv4.tcp_fin_timeout",
          "net.ipv4.tcp_keepalive_intvl",
          "net.ipv4.tcp_keepalive_probes",
          "net.ipv4.tcp_keepalive_time",
          "net.ipv4.tcp_rmem",
          "net.ipv4.tcp_syncookies",
          "net.ipv4.tcp_wmem");
  public static final Set<String> SELINUX_TYPES =
      Set.of("", "container_t", "container_init_t", "container_kvm_t", "container_engine_t");

  private PodSecurity() {}

  /** Returns why the redirect is sure to fail for this pod, where the input tells. */
  public static Optional<String> barToRedirect(Workload workload) {
    Node namespace = workload.namespace().metadata();
    String level = namespace.get("labels", ENFORCE).text();
    if (level.equals("baseline") || level.equals("restricted")) {
      return Optional.of(
          "Namespace/%s enforces Pod Security %s, which forbids NET_ADMIN"
              .formatted(namespace.get("name").text(), level));
    }
    if (workload.spec().get("runtimeClassName").text().matches(GVISOR)) {
      return Optional.of("it runs in gVisor, which has no nftables");
    }
    Node hostUsers = workload.spec().get("hostUsers");
    if (hostUsers.isPresent() && !hostUsers.isTrue()) {
      return Optional.of("it has hostUsers: false, where Linux may refuse the redirect's rules");
    }
    return Optional.empty();
  }

  /** Whether the pod meets {@code restricted}, which includes all of {@code baseline}. */
  public static boolean passesRestricted(Workload workload) {
    Node spec = workload.spec();
    return Stream.of("hostNetwork", "hostPID", "hostIPC").noneMatch(key -> spec.get(key).isTrue())
        && spec.get("volumes").items().stream()
            .allMatch(volume -> VOLUMES.containsAll(volume.entries().keySet()))
        && spec.get("securityContext", "sysctls").items().stream()
            .allMatch(sysctl -> SYSCTLS.contains(sysctl.get("name").text()))
        && workload.pod().get("metadata", "annotations").entries().entrySet().stream()
            .filter(each -> each.getKey().startsWith("container.apparmor.security.beta."))
            .noneMatch(each -> each.getValue().text().equals("unconfined"))
        && relaxesNothing(spec.get("securityContext"))
        && workload.containers().stream().allMatch(container -> passes(workload, container));
  }

  private static boolean passes(Workload workload, Container container) {
    Node context = container.node().get("securityContext");
    Node escalation = context.get("allowPrivilegeEscalation");
    return relaxesNothing(context)
        && !context.get("privileged").isTrue()
        && !context.get("procMount").text().equals("Unmasked")
        && escalation.isPresent()
        && !escalation.isTrue()
        && Container.words(context.get("capabilities", "drop")).contains("ALL")
        && List.of("NET_BIND_SERVICE")
            .containsAll(Container.words(context.get("capabilities", "add")))
        && workload.security(container, "runAsNonRoot").isTrue()
        && workload.security(container, "seccompProfile").get("type").isPresent()
        && container.ports().stream().allMatch(p -> p.get("hostPort").integer().orElse(0) == 0);
  }

  /** These are forbidden on the pod and on a container alike, even if the other overrides them. */
  private static boolean relaxesNothing(Node context) {
    Node seLinux = context.get("seLinuxOptions");
    return (!context.get("runAsNonRoot").isPresent() || context.get("runAsNonRoot").isTrue())
        && !context.get("runAsUser").equals(Node.of(0))
        && Stream.of("seccompProfile", "appArmorProfile")
            .noneMatch(profile -> context.get(profile, "type").text().equals("Unconfined"))
        && !context.get("windowsOptions", "hostProcess").isTrue()
        && SELINUX_TYPES.contains(seLinux.get("type").text())
        && (seLinux.get("user").text() + seLinux.get("role").text()).isEmpty();
  }
}
