/**
 * The jar's libraries, as one module of the image's Java runtime. The runtime finds a class there
 * at once, whereas it would read the whole index of a jar at every start.
 */
open module libraries {
  requires java.logging;
  requires java.management;
  requires jdk.unsupported;

  // Code on the class path sees every package of an open module that exports any.
  exports org.slf4j;

  uses org.slf4j.spi.SLF4JServiceProvider;

  provides org.slf4j.spi.SLF4JServiceProvider with
      org.slf4j.simple.SimpleServiceProvider;
}
