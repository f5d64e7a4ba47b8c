package io.drainproxy.tools.manifest;

import static org.assertj.core.api.Assertions.assertThat;

import io.drainproxy.tools.Cli;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;

/** One run of the command line. The input's file shows as {@code in.yaml}. */
record Run(int exit, String out, String err) {
  static Run inject(String yaml, String... options) {
    return on("inject", yaml.getBytes(StandardCharsets.UTF_8), options);
  }

  static Run uninject(String yaml) {
    return on("uninject", yaml.getBytes(StandardCharsets.UTF_8));
  }

  static Run check(String yaml, String... options) {
    return on("check", yaml.getBytes(StandardCharsets.UTF_8), options);
  }

  static Run on(String command, byte[] input, String... options) {
    try {
      Path file = Files.write(Files.createTempFile("manifest", ".yaml"), input);
      Run run =
          of(
              Stream.concat(Stream.of(command, file.toString()), Stream.of(options))
                  .toArray(String[]::new));
      Files.delete(file);
      return new Run(
          run.exit,
          run.out.replace(file.toString(), "in.yaml"),
          run.err.replace(file.toString(), "in.yaml"));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  static Run of(String... words) {
    StringWriter out = new StringWriter();
    StringWriter err = new StringWriter();
    int exit = new Cli().run(new PrintWriter(out), new PrintWriter(err), words);
    return new Run(exit, out.toString(), err.toString());
  }

  /** Injects, and checks what must hold of every result: no fault, stable, and reversible. */
  static Run injectSoundly(String yaml, String... options) {
    Run run = inject(yaml, options);
    String injected = run.output();
    assertThat(check(injected).output()).doesNotContain(" 0 workloads with");
    assertThat(inject(injected, options).output()).isEqualTo(injected);
    assertThat(inject(injected).output()).isEqualTo(injected);
    assertThat(uninject(injected).output()).isEqualTo(yaml);
    return run;
  }

  /**
   * Returns what is said of an input that must pass through unchanged, and fail {@code --strict}.
   */
  static String leftAlone(String yaml, String... options) {
    Run run = inject(yaml, options);
    assertThat(run.output()).isEqualTo(yaml);
    Run strict =
        inject(
            yaml, Stream.concat(Stream.of("--strict"), Stream.of(options)).toArray(String[]::new));
    assertThat(strict.exit).isEqualTo(2);
    assertThat(strict.out).isEmpty();
    return run.err;
  }

  /** Returns the output of a run that must have succeeded. */
  String output() {
    assertThat(exit).as("exit code after %s%s", out, err).isZero();
    return out;
  }

  /** Returns the message of a run that must have been refused: one line, and no output. */
  String refusal() {
    assertThat(exit).as("exit code after %s%s", out, err).isEqualTo(2);
    assertThat(out).isEmpty();
    assertThat(err).hasLineCount(1);
    return err;
  }

  static Run audit(String yaml, String... options) {
    return on("audit", yaml.getBytes(StandardCharsets.UTF_8), options);
  }
}
