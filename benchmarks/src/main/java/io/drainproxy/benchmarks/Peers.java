package io.drainproxy.benchmarks;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The programs that {@code benchmarks/install-peers} has unpacked. */
final class Peers {
  private static final Pattern VERSION = Pattern.compile("(\\d+)\\.(\\d+)\\.\\d+");

  private Peers() {}

  static String program(String name) {
    String cache = System.getenv().getOrDefault("XDG_CACHE_HOME", "");
    Path root = cache.isEmpty() ? Path.of(System.getenv("HOME"), ".cache") : Path.of(cache);
    Path program = root.resolve("drain-proxy/peers/run-here").resolve(name);
    if (!Files.isExecutable(program)) {
      throw new VoidRun("there is no " + program + "; run benchmarks/install-peers");
    }
    return program.toString();
  }

  /** Names both peers with their versions, which must be recent enough. */
  static String versions() throws IOException, InterruptedException {
    return require("nginx", Programs.output(program("nginx"), "-v"), 1, 26)
        + "; "
        + require("HAProxy", Programs.output(program("haproxy"), "-v"), 3, 0);
  }

  static String require(String name, String banner, int major, int minor) {
    Matcher version = VERSION.matcher(banner);
    if (!version.find()) {
      throw new VoidRun(name + " did not tell its version: " + banner);
    }
    int[] found = {Integer.parseInt(version.group(1)), Integer.parseInt(version.group(2))};
    if (Arrays.compare(found, new int[] {major, minor}) < 0) {
      throw new VoidRun(
          "%s %s is older than %d.%d; run benchmarks/install-peers"
              .formatted(name, version.group(), major, minor));
    }
    return name + " " + version.group();
  }
}
