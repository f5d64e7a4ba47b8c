package io.drainproxy.tools.objects;

import io.drainproxy.config.UserError;
import io.drainproxy.tools.yaml.YamlFile;
import java.io.Console;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The files, folders or standard input that a command reads. */
public final class Inputs {
  private static final Path STANDARD_INPUT = Path.of("-");

  @Parameters(
      paramLabel = "PATH",
      description = "YAML or JSON files, or folders of them. Standard input is -, or a pipe.")
  List<Path> paths = new ArrayList<>();

  /** For fingers used to kubectl. */
  @Option(
      names = {"-f", "--filename"},
      hidden = true)
  List<Path> named = new ArrayList<>();

  public List<Path> given() {
    return Stream.concat(named.stream(), paths.stream()).toList();
  }

  public List<YamlFile> read() {
    List<Path> given = given();
    boolean typing = Optional.ofNullable(System.console()).filter(Console::isTerminal).isPresent();
    if (given.isEmpty() && typing) {
      throw new UserError("expected a file or a folder, or manifests on standard input");
    }
    List<YamlFile> files = new ArrayList<>();
    Set<Path> seen = new HashSet<>();
    for (Path path : given.isEmpty() ? List.of(STANDARD_INPUT) : given) {
      read(path, files, seen);
    }
    if (files.isEmpty()) {
      throw new UserError("no .yaml, .yml or .json file in " + given.getFirst());
    }
    return files;
  }

  private static void read(Path path, List<YamlFile> files, Set<Path> seen) {
    try {
      boolean standardInput = path.equals(STANDARD_INPUT);
      boolean folder = !standardInput && Files.isDirectory(path);
      if (!seen.add(folder ? path.toRealPath() : path.normalize())) {
        return;
      }
      if (folder) {
        manifestsIn(path).forEach(child -> read(child, files, seen));
      } else if (standardInput) {
        files.add(YamlFile.read("(stdin)", System.in));
      } else {
        files.add(YamlFile.read(path.toString(), Files.newInputStream(path)));
      }
    } catch (NoSuchFileException e) {
      throw new UserError("no such file or folder: " + path);
    } catch (AccessDeniedException e) {
      throw new UserError("no permission to read " + path);
    } catch (IOException e) {
      throw new UserError("cannot read " + path + ": " + e.getMessage());
    }
  }

  private static List<Path> manifestsIn(Path folder) throws IOException {
    try (Stream<Path> children = Files.list(folder)) {
      return children
          .filter(child -> !child.getFileName().toString().startsWith("."))
          .filter(c -> Files.isDirectory(c) || c.toString().matches("(?is).*\\.(ya?ml|json)"))
          .sorted()
          .toList();
    }
  }
}
