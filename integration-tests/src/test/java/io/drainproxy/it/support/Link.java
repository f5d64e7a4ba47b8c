package io.drainproxy.it.support;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.concurrent.CompletableFuture;

/** Both ends of one connection. Whatever is sent through these methods must arrive unchanged. */
public record Link(Wire client, Wire app) {
  /** Sends from the client to the app. */
  public Link up(String bytes) {
    return pass(client, app, bytes);
  }

  /** Sends from the app to the client. */
  public Link down(String bytes) {
    return pass(app, client, bytes);
  }

  private Link pass(Wire from, Wire to, String bytes) {
    CompletableFuture<Wire> sent = Wait.inBackground(() -> from.send(bytes));
    assertThat(to.read(bytes.length())).isEqualTo(bytes);
    Wait.result(sent);
    return this;
  }
}
