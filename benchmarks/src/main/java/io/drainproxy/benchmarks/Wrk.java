package io.drainproxy.benchmarks;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** HTTP/1.1 as fast as it is answered. */
record Wrk(int connections, String path, int uploadBytes, List<String> extraHeaders)
    implements Load {
  private static final Pattern RESULT = Pattern.compile("result (\\d+) (\\d+) (\\d+) (\\d+)");

  static Wrk get(int connections, String path, String... extraHeaders) {
    return new Wrk(connections, path, 0, List.of(extraHeaders));
  }

  @Override
  public Sample run(Target target, int seconds) throws IOException, InterruptedException {
    try (Scratch scratch = Scratch.create()) {
      Path script = Programs.configure("wrk.lua", scratch.path().resolve("wrk.lua"), Map.of());
      List<String> command =
          new ArrayList<>(
              List.of(
                  "wrk", "-t1", "-c" + connections, "-d" + seconds, "--timeout=10", "-s" + script));
      HEADERS.forEach(header -> command.add("-H" + header));
      extraHeaders.forEach(header -> command.add("-H" + header));
      command.addAll(List.of(target.url(path), "--", "" + uploadBytes));
      return target.measure(seconds, () -> parse(Programs.output(command)));
    }
  }

  static Traffic parse(String output) {
    Matcher result = RESULT.matcher(output);
    if (!result.find()) {
      throw new VoidRun("wrk printed no result: " + output);
    }
    long requests = Long.parseLong(result.group(1));
    Traffic.requireSuccess(requests, Long.parseLong(result.group(2)));
    return new Traffic(requests, Long.parseLong(result.group(3)), Long.parseLong(result.group(4)));
  }
}
