package io.drainproxy.benchmarks;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** HTTP/2 by prior knowledge, as fast as it is answered. */
record H2load(int connections, int streams) implements Load {
  private static final Pattern RESULT = Pattern.compile("(\\d+) succeeded, (\\d+) failed");

  @Override
  public Sample run(Target target, int seconds) throws IOException, InterruptedException {
    try (Scratch scratch = Scratch.create()) {
      Path log = scratch.path().resolve("requests");
      List<String> command =
          new ArrayList<>(
              List.of(
                  "h2load",
                  "-c" + connections,
                  "-m" + streams,
                  "-D" + seconds,
                  "--log-file=" + log));
      HEADERS.forEach(header -> command.add("-H" + header));
      command.add(target.url(PATH));
      return target.measure(
          seconds,
          () -> {
            String output = Programs.output(command);
            try (Stream<String> requests = Files.lines(log)) {
              return parse(output, requests);
            }
          });
    }
  }

  /** Each line of the log holds a request's start, its status and its microseconds. */
  static Traffic parse(String output, Stream<String> log) {
    Matcher result = RESULT.matcher(output);
    if (!result.find()) {
      throw new VoidRun("h2load printed no result: " + output);
    }
    Traffic.requireSuccess(Long.parseLong(result.group(1)), Long.parseLong(result.group(2)));
    return Traffic.of(
        log.mapToLong(line -> 1000 * Long.parseLong(line.substring(line.lastIndexOf('\t') + 1))));
  }
}
