package io.drainproxy.tools.manifest.inject;

import io.drainproxy.tools.manifest.model.Container;
import io.drainproxy.tools.manifest.model.Workload;
import io.drainproxy.tools.manifest.yaml.Node;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Gives each of the app's containers the preStop hook that holds back its stop signal. */
final class Hooks {
  private static final Pattern SLEEP =
      Pattern.compile("(?:exec +)?(?:\\S*/)?sleep +(\\d{1,5}(?:\\.\\d+)?)([sm]?) *;?");

  private Hooks() {}

  /** Returns the longest sleep that was replaced, in seconds. */
  static int install(
      Workload workload, int adminPort, boolean replaceAny, Changes changes, Notes notes) {
    int longest = 0;
    for (Container app : workload.needingHook()) {
      Node old = app.preStop();
      Node hook =
          Node.mapping()
              .put("httpGet", Node.mapping().put("path", "/drain").put("port", adminPort));
      if (old.isEmpty()) {
        changes.rememberIfEmpty(Changes.pathOf(app, "lifecycle"));
        app.node().mappingAt("lifecycle").put("preStop", hook);
        continue;
      }
      Optional<Integer> sleep = sleepOf(old);
      if (sleep.isEmpty() && !replaceAny) {
        throw workload.error(
            old,
            ("container %s already has a preStop hook, and can have only one. Move its job to"
                    + " --set work.notify=URL, stop.url=URL or stop.signal=NAME and pass"
                    + " --replace-hooks; or leave the container undrained with --skip-containers %s")
                .formatted(app.name(), app.name()));
      }
      String what = sleep.map(seconds -> "sleep of " + seconds + "s").orElse("hook");
      notes.add(
          workload, old, "replaced the preStop %s of container %s".formatted(what, app.name()));
      changes.set(Changes.pathOf(app, "lifecycle/preStop"), app.node().get("lifecycle"), hook);
      longest = Math.max(longest, sleep.orElse(0));
    }
    return longest;
  }

  /** Returns the seconds of a hook that does nothing but sleep. */
  private static Optional<Integer> sleepOf(Node preStop) {
    List<String> command = Container.words(preStop.get("exec", "command"));
    Matcher sleep =
        SLEEP.matcher(Container.scriptOf(command).orElse(String.join(" ", command)).strip());
    if (!sleep.matches()) {
      return preStop.get("sleep", "seconds").integer();
    }
    int unit = sleep.group(2).equals("m") ? 60 : 1;
    return Optional.of((int) Math.ceil(Double.parseDouble(sleep.group(1)) * unit));
  }
}
