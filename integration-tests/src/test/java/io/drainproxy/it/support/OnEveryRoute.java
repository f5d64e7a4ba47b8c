package io.drainproxy.it.support;

import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Runs each test with no sidecar, and then through one on each transport. What passes on all three
 * is behaviour that clients and apps cannot tell from a direct connection.
 */
@ParameterizedClass(name = "{0}")
@MethodSource("routes")
@Execution(ExecutionMode.SAME_THREAD)
public abstract class OnEveryRoute {
  @Parameter protected Route route;

  static Stream<Named<Route>> routes() {
    return Stream.of("direct", "default transport", "nio").map(name -> Named.of(name, start(name)));
  }

  @AfterEach
  void nothingIsLeftBehind() {
    route.clear();
  }

  protected void expectInFlight(String kind, int count) {
    route.ifProxied(sidecar -> sidecar.awaitInFlight(kind, count));
  }

  protected void expectNothingInFlight() {
    route.ifProxied(Sidecar::awaitNothingInFlight);
  }

  private static Route start(String name) {
    String noNative = "-Dio.netty.transport.noNative=" + name.equals("nio");
    return name.equals("direct")
        ? Route.direct()
        : Route.throughSidecar(setup -> setup.javaOption(noNative));
  }
}
