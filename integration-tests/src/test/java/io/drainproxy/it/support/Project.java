package io.drainproxy.it.support;

import io.drainproxy.tools.objects.SidecarImage;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** Where the checkout keeps the things that tests run. */
public final class Project {
  public static final Path ROOT =
      Path.of(System.getProperty("project.root", "..")).toAbsolutePath().normalize();
  public static final Path LAUNCHER = ROOT.resolve("bin/drain-proxy");
  public static final Path JAVA_HOME = Path.of(System.getProperty("java.home"));

  private Project() {}

  /** Returns the path of a file among this module's test resources. */
  public static String resource(String name) {
    return ROOT.resolve("integration-tests/src/test/resources").resolve(name).toString();
  }

  /** Unpacks the built archive into a folder, which it returns. */
  public static Path unpackArchive(Path folder) {
    Path archive =
        ROOT.resolve("tools/target/drain-proxy-" + SidecarImage.DEFAULT.version() + ".tar.gz");
    Child.run("tar", "-xzf", archive, "-C", folder, "--strip-components=1");
    return folder;
  }

  /** Returns a command line made of these words, with lists among them spread out. */
  public static List<String> command(Object... words) {
    return Stream.of(words)
        .flatMap(word -> word instanceof List<?> list ? list.stream() : Stream.of(word))
        .map(String::valueOf)
        .toList();
  }
}
