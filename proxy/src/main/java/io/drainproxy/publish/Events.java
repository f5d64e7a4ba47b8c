package io.drainproxy.publish;

import io.drainproxy.config.Owner;
import io.drainproxy.report.DrainReport;
import io.drainproxy.report.Json;
import java.io.IOException;
import java.net.URI;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import javax.net.ssl.HttpsURLConnection;
import javax.net.ssl.SSLSocketFactory;
import org.jspecify.annotations.Nullable;
import tools.jackson.jr.ob.JSON;

/**
 * Records the report as an Event on the pod's workload, which is still there when the pod is not.
 */
public final class Events implements Destination {
  /** The source of these Events, by which they can be listed. */
  public static final String SOURCE = "drain-proxy";

  private final Account account;
  private @Nullable SSLSocketFactory sockets;
  private @Nullable Owner owner;

  Events(Account account) {
    this.account = account;
  }

  /**
   * Looks the workload up: {@code kubectl describe} shows only the Events that have its uid. Where
   * a step is forbidden, the Event goes on the last object that is known.
   */
  @Override
  public void prepare() throws IOException {
    Owner at = account.settings().owner().orElse(pod());
    owner = at;
    boolean climbing = account.settings().owner().isEmpty();
    while (at.uid().isEmpty() || (climbing && at.kind().equals("ReplicaSet"))) {
      Map<?, ?> metadata = metadataOf(at);
      Optional<Owner> controller = climbing ? controllerIn(metadata) : Optional.empty();
      String uid = String.valueOf(metadata.get("uid"));
      climbing = controller.isPresent() && at.kind().equals("Pod");
      at = controller.orElse(new Owner(at.apiVersion(), at.kind(), at.name(), uid));
      owner = at;
    }
  }

  @Override
  public void send(DrainReport report, Runnable written) throws IOException {
    Owner subject = owner == null ? account.settings().owner().orElse(pod()) : owner;
    String outcome = String.valueOf(report.outcome());
    boolean spoiled = outcome.equals("lossy") || outcome.equals("deadline");
    String now = Instant.now().truncatedTo(ChronoUnit.SECONDS).toString();
    Map<String, Object> event = new LinkedHashMap<>();
    event.put("metadata", Map.of("generateName", account.pod() + "-drain-"));
    event.put("involvedObject", reference(subject));
    event.put("related", reference(pod()));
    event.put("source", Map.of("component", SOURCE));
    event.put("type", spoiled ? "Warning" : "Normal");
    event.put("reason", spoiled ? "DrainSpoiled" : "Drained");
    event.put(
        "message",
        "Pod %s: %s. %s".formatted(account.pod(), outcome, Http.json(Json.fields(report))));
    event.putAll(Map.of("firstTimestamp", now, "lastTimestamp", now, "count", 1));
    // The API server drops a request whose client has gone, so having written it is not enough.
    Http.post(open("v1", "events"), event, () -> {});
  }

  @Override
  public String toString() {
    return "the API server (report.events)";
  }

  private Owner pod() throws IOException {
    return new Owner("v1", "Pod", account.pod(), "");
  }

  private Map<String, String> reference(Owner object) throws IOException {
    return Map.of(
        "apiVersion", object.apiVersion(),
        "kind", object.kind(),
        "namespace", account.namespace(),
        "name", object.name(),
        "uid", object.uid());
  }

  private Map<?, ?> metadataOf(Owner object) throws IOException {
    HttpsURLConnection http = open(object.apiVersion(), object.resource() + "/" + object.name());
    http.setRequestProperty(
        "Accept", "application/json;as=PartialObjectMetadata;g=meta.k8s.io;v=v1,application/json");
    try {
      return JSON.std.mapFrom(Http.get(http)).get("metadata") instanceof Map<?, ?> map
          ? map
          : Map.of();
    } catch (IOException e) {
      throw new IOException("cannot read " + object + ": " + e.getMessage(), e);
    }
  }

  private static Optional<Owner> controllerIn(Map<?, ?> metadata) {
    if (metadata.get("ownerReferences") instanceof List<?> references) {
      for (Object reference : references) {
        if (reference instanceof Map<?, ?> it && Boolean.TRUE.equals(it.get("controller"))) {
          Function<String, String> field = name -> String.valueOf(it.get(name));
          return Optional.of(
              new Owner(
                  field.apply("apiVersion"),
                  field.apply("kind"),
                  field.apply("name"),
                  field.apply("uid")));
        }
      }
    }
    return Optional.empty();
  }

  private HttpsURLConnection open(String apiVersion, String resource) throws IOException {
    String server =
        account
            .settings()
            .apiServer()
            .orElseThrow(() -> new IOException("KUBERNETES_SERVICE_HOST is not set"));
    String root = apiVersion.contains("/") ? "apis" : "api";
    URI url =
        URI.create(
            "https://%s/%s/%s/namespaces/%s/%s"
                .formatted(server, root, apiVersion, account.namespace(), resource));
    HttpsURLConnection http = (HttpsURLConnection) Http.open(url, List.of(account.authorization()));
    if (sockets == null) {
      sockets = account.sockets();
    }
    http.setSSLSocketFactory(sockets);
    return http;
  }
}
