package io.drainproxy.it.support;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Assertions;
import org.junit.jupiter.api.Assumptions;

/** What a test needs of the machine. A lack skips it, or fails it under -Dit.strict=true. */
public final class Needs {
  private Needs() {}

  public static void that(boolean present, String what) {
    if (present) {
      return;
    }
    if (Boolean.getBoolean("it.strict")) {
      Assertions.fail("needs " + what);
    }
    System.out.println("Skipping " + Child.currentTest() + ": needs " + what);
    Assumptions.abort("needs " + what);
  }

  /** Returns the path of a program. */
  public static String program(String name) {
    Optional<String> found = installed(name).findFirst();
    that(found.isPresent(), "the program " + name);
    return found.orElseThrow();
  }

  /** Returns the path of a Python that can import this module. */
  public static String python(String module) {
    Optional<String> found =
        installed("python3").filter(p -> Child.succeeds(p, "-c", "import " + module)).findFirst();
    that(found.isPresent(), "python3 with the module " + module);
    return found.orElseThrow();
  }

  /** Returns the command of a Python that can import grpclib. */
  public static List<String> grpclib() {
    Path folder = Project.ROOT.resolve("integration-tests/.conda");
    that(Files.isDirectory(folder.resolve("grpclib")), "grpclib, which .ci/install fetches");
    return List.of("env", "PYTHONPATH=" + folder, python("h2, multidict"));
  }

  /** Returns the path of Node, whose scripts can require this package. */
  public static String node(String name) {
    Path installed = Project.ROOT.resolve("integration-tests/node_modules").resolve(name);
    that(Files.isDirectory(installed), name + ", which `npm ci` in integration-tests installs");
    return program("node");
  }

  /** For tests that read /proc, or call from loopback addresses other than 127.0.0.1. */
  public static void linux() {
    that(System.getProperty("os.name").equals("Linux"), "Linux");
  }

  private static Stream<String> installed(String name) {
    String path = String.join(File.pathSeparator, System.getenv("PATH"), "/usr/sbin", "/sbin");
    return Stream.of(path.split(File.pathSeparator))
        .map(directory -> Path.of(directory, name))
        .filter(Files::isExecutable)
        .map(Path::toString);
  }
}
