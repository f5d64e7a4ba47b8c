package io.drainproxy.tools.policy;

import io.drainproxy.config.UserError;
import io.drainproxy.tools.objects.TlsMount;
import io.drainproxy.tools.objects.Workload;
import io.drainproxy.tools.yaml.Node;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * One value of {@code --tls-secret}. The port is a name or a number, or empty for the likely one.
 */
public record TlsRequest(String port, String secret) {
  private static final Pattern FORM =
      Pattern.compile("(?:([a-z0-9-]+)\\s*=\\s*)?(" + TlsMount.SECRET_NAME + ")");

  public static TlsRequest parse(String text) {
    Matcher form = FORM.matcher(text.strip());
    if (!form.matches()) {
      throw new UserError(
          "--tls-secret: expected a Secret's name, as in web-tls or 8443=web-tls, not \"%s\""
              .formatted(text));
    }
    return new TlsRequest(Objects.requireNonNullElse(form.group(1), ""), form.group(2));
  }

  public boolean names(Workload workload, ProxiedPort proxied) {
    return port.equals(proxied.name())
        || workload.resolve(Node.of(port)).equals(Optional.of(proxied.original()));
  }

  /** Whether an injection has mounted the Secret as this asks. */
  public boolean isMetBy(Workload workload, Injection injection) {
    List<TlsMount> mounts = TlsMount.of(injection.settings());
    return injection.ports().stream()
        .filter(proxied -> port.isEmpty() || names(workload, proxied))
        .anyMatch(proxied -> mounts.contains(new TlsMount(proxied.original(), secret)));
  }

  @Override
  public String toString() {
    return port.isEmpty() ? secret : port + "=" + secret;
  }
}
