package io.drainproxy.it.cluster;

import org.junit.jupiter.api.extension.ExtensionContext;

/** Docker and clusters belong to their user: no test touches them unless a property says so. */
final class AskedFor {
  static final String CONTEXT = "it.context";

  private AskedFor() {}

  static boolean cluster(ExtensionContext test) {
    return has(test, CONTEXT, "a cluster; name its kubectl context with -Dit.context=NAME");
  }

  static boolean docker(ExtensionContext test) {
    return has(test, "it.image", "Docker and the built image; name it with -Dit.image=NAME");
  }

  private static boolean has(ExtensionContext test, String property, String need) {
    boolean asked = !System.getProperty(property, "").isBlank();
    if (!asked) {
      System.out.println("Skipping " + test.getDisplayName() + ": needs " + need);
    }
    return asked;
  }
}
