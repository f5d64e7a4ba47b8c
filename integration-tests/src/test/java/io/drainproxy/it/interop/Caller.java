package io.drainproxy.it.interop;

import static org.assertj.core.api.Assertions.assertThat;

import io.drainproxy.it.support.Certificate;
import io.drainproxy.it.support.Child;
import io.drainproxy.it.support.Needs;
import io.drainproxy.it.support.Project;
import io.drainproxy.it.support.Unchecked;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Supplier;

/**
 * A client that makes calls, each with an id of its own and none twice, until it is told to finish.
 *
 * @param finish stops it, fails if any call failed, and returns the ids of the calls
 */
record Caller(Supplier<List<String>> finish, Runnable kill) implements AutoCloseable {
  static Caller python(int port) {
    return of(Child.start(Needs.python("grpc"), Project.resource("clients/grpc_client.py"), port));
  }

  static Caller grpcJs(int port) {
    String script = Project.resource("clients/grpc_client.js");
    return of(Child.start(Needs.node("@grpc/grpc-js"), script, port, 5));
  }

  static Caller node(int port) {
    return of(Child.start(Needs.program("node"), Project.resource("clients/http2.js"), port));
  }

  static Caller node(int port, Certificate trusted) {
    String script = Project.resource("clients/http2.js");
    return of(Child.start(Needs.program("node"), script, port, trusted.cert()));
  }

  static Caller curl(int port, Certificate trusted) {
    Needs.program("curl");
    return of(Child.start("sh", Project.resource("clients/curl.sh"), port, trusted.cert()));
  }

  static Caller curl(int port) {
    Needs.program("curl");
    return of(Child.start("sh", Project.resource("clients/curl.sh"), port));
  }

  static Caller jdk(int port) {
    return jdk(port, List.of());
  }

  static Caller jdk(int port, Certificate trusted) {
    return jdk(
        port,
        List.of(
            "-Djavax.net.ssl.trustStore=" + trusted.store(),
            "-Djavax.net.ssl.trustStorePassword=" + Certificate.PASSWORD));
  }

  /** Runs in a JVM of its own, as only system properties turn that client's retries off. */
  private static Caller jdk(int port, List<String> properties) {
    Class<?> main = JdkClient.class;
    Path classes =
        Path.of(Unchecked.get(main.getProtectionDomain().getCodeSource().getLocation()::toURI));
    return of(
        Child.start(
            Project.JAVA_HOME.resolve("bin/java"),
            List.of("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"),
            List.of(
                "-Djdk.httpclient.redirects.retrylimit=1", "-Djdk.httpclient.disableRetryConnect"),
            properties,
            List.of("-cp", classes, main.getName(), port)));
  }

  @Override
  public void close() {
    kill.run();
  }

  /** Such a program prints "ok ID" for each call, complains on stderr, and ends with its input. */
  private static Caller of(Child process) {
    return new Caller(
        () -> {
          process.closeInput();
          int exitCode = process.awaitExit();
          assertThat(process.stderr()).as("the client's complaints").isEmpty();
          assertThat(exitCode).isZero();
          return Backend.matches("ok (\\S+)\n", process);
        },
        process::close);
  }
}
