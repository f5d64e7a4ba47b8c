package io.drainproxy.tools.manifest.inject;

import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * What the user has asked of {@link Injector}.
 *
 * @param variables the sidecar's settings, as environment variables
 * @param appPortVariables by port, the variable that moves the app off it; {@link #ANY_PORT} stands
 *     for whichever port has to be taken over
 */
public record InjectOptions(
    Optional<String> image,
    boolean ordinary,
    Map<String, String> variables,
    Map<Integer, String> appPortVariables,
    List<String> skipPorts,
    List<String> skipContainers,
    boolean replaceHooks) {

  public static final String DEFAULT_IMAGE = "drain-proxy:0.1.0";
  public static final int ANY_PORT = 0;
}
