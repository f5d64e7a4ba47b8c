package io.drainproxy.it.manifest;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.drainproxy.it.support.Child;
import io.drainproxy.it.support.Project;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The archive as a user installs it: in a folder with spaces, behind a link. */
class ArchiveIT {
  private static final String EXAMPLE = "k8s-examples/redirect.yaml";

  @TempDir private Path folder;
  private Path home;
  private Path link;

  @BeforeEach
  void install() throws IOException {
    home = Project.unpackArchive(Files.createDirectory(folder.resolve("my tools")));
    link = Files.createSymbolicLink(folder.resolve("drain-proxy"), home.resolve("bin/drain-proxy"));
  }

  @Test
  void itHoldsTheManualAndWorksWhereNothingCanBeCached() throws IOException {
    Path noFolder = Files.createFile(folder.resolve("file"));

    assertThat(List.of("LICENSE", "NOTICE", "README.md", "CHANGELOG.md", "docs/drill.svg"))
        .allSatisfy(name -> assertThat(home.resolve(name)).isNotEmptyFile());
    assertPasses(check(noFolder, ""));
  }

  @Test
  void firstCommandsMakeOneCacheAndADamagedOneDoesNoHarm() throws IOException {
    Path caches = folder.resolve("my cache");

    Stream.generate(() -> check(caches, "")).limit(3).toList().forEach(ArchiveIT::assertPasses);

    assertThat(caches.resolve("drain-proxy").toFile().list()).hasSize(1);
    Path cache = awaitCache(caches.resolve("drain-proxy"));
    assertThat(assertPasses(check(caches, "-Xlog:class+load")))
        .contains("manifest.CheckCommand source: shared objects file");

    assertThat(cache.toFile().setWritable(true)).isTrue();
    try (RandomAccessFile file = new RandomAccessFile(cache.toFile(), "rw")) {
      file.seek(file.length() / 2);
      file.write(new byte[1 << 20]);
      assertPasses(check(caches, ""));
      file.setLength(file.length() / 2);
      assertPasses(check(caches, ""));
    }
  }

  @Test
  void aNewCachePushesOutTheOldestAndNothingElse() throws IOException {
    Path caches = folder.resolve("cache/drain-proxy");
    List<String> oldestFirst = List.of("peers", "1-1", "2-1", "3-1", "4-1");
    for (String name : oldestFirst) {
      Files.setLastModifiedTime(
          Files.createDirectories(caches.resolve(name)),
          FileTime.from(oldestFirst.indexOf(name), TimeUnit.DAYS));
    }

    assertPasses(check(caches.getParent(), ""));

    awaitCache(caches);
    assertThat(oldestFirst)
        .filteredOn(name -> Files.exists(caches.resolve(name)))
        .containsExactly("peers", "2-1", "3-1", "4-1");
  }

  /** It is made at a low priority, beside all the other tests. */
  private static Path awaitCache(Path caches) {
    return await()
        .atMost(Duration.ofMinutes(5))
        .until(() -> finishedIn(caches), Optional::isPresent)
        .orElseThrow();
  }

  private static Optional<Path> finishedIn(Path caches) throws IOException {
    try (Stream<Path> builds = Files.list(caches)) {
      return builds
          .map(build -> build.resolve("classes.jsa"))
          .filter(cache -> Files.exists(cache) && Files.notExists(cache.resolveSibling("work")))
          .findAny();
    }
  }

  private Child check(Path caches, String javaOptions) {
    var environment = Map.of("XDG_CACHE_HOME", caches.toString(), "JAVA_OPTS", javaOptions);
    return Child.startWith(environment, link, "check", home.resolve(EXAMPLE));
  }

  private static String assertPasses(Child check) {
    try (check) {
      assertThat(check.awaitSuccess()).contains("0 faults in 1 workload");
      assertThat(check.stderr()).isEmpty();
      return check.stdout();
    }
  }
}
