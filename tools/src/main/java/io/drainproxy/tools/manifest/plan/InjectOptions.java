package io.drainproxy.tools.manifest.plan;

import io.drainproxy.tools.manifest.model.Routing;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * What the user has asked of {@code inject}.
 *
 * @param routing nothing for {@code auto}
 * @param variables the sidecar's settings, as environment variables
 * @param appPortVariables by port, the variable that moves the app off it; {@link #ANY_PORT} stands
 *     for whichever port has to be taken over
 * @param sizes what {@code --cpu} and {@code --memory} gave, by the resource's name
 */
public record InjectOptions(
    Optional<String> image,
    Optional<Routing> routing,
    boolean ordinary,
    Map<String, String> variables,
    Map<Integer, String> appPortVariables,
    List<String> skipPorts,
    List<String> skipContainers,
    boolean replaceHooks,
    Optional<HookSide> keepHooks,
    Map<String, Size> sizes) {

  public static final int ANY_PORT = 0;

  /** A plain {@code inject}. */
  public static final InjectOptions NONE = only(Optional.empty(), Optional.empty());

  /** An {@code inject} with no option but {@code --routing} and {@code --keep-hooks}. */
  public static InjectOptions only(Optional<Routing> routing, Optional<HookSide> keepHooks) {
    return new InjectOptions(
        Optional.empty(),
        routing,
        false,
        Map.of(),
        Map.of(),
        List.of(),
        List.of(),
        false,
        keepHooks,
        Map.of());
  }
}
