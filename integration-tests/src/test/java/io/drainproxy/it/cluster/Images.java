package io.drainproxy.it.cluster;

import io.drainproxy.it.support.Project;
import io.drainproxy.it.support.Unchecked;
import io.drainproxy.tools.objects.SidecarImage;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** The images that the tests run, and the programs that they run in them. */
public final class Images {
  public static final String SIDECAR = System.getProperty("it.image", SidecarImage.DEFAULT.name());

  /** Python with grpcio, nginx and curl, as built by the Dockerfile beside the scripts. */
  public static final String APPS = System.getProperty("it.apps-image", "drain-proxy-apps:1");

  static final String JAVA = System.getProperty("it.java-image", "eclipse-temurin:25");

  private Images() {}

  /** Returns a command that carries one of the scripts with it, so that no volume is needed. */
  public static List<String> python(String script) {
    return List.of("python3", "-c", resource(script));
  }

  static String resource(String name) {
    return Unchecked.get(() -> Files.readString(Path.of(Project.resource("cluster/" + name))));
  }
}
