package io.drainproxy.it.support;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static org.assertj.core.api.Assertions.assertThat;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Function;

/** A private network with its own addresses, as a pod has. Nothing in it can reach outside. */
public final class Namespace implements AutoCloseable {
  private static final List<String> HOLD = List.of("sh", "-c", "echo up; exec cat");

  private final Child holder;

  /** The options with which nsenter joins its user namespace, if it has one of its own. */
  private final List<String> user;

  /** A thread that has joined the namespace. */
  private ExecutorService insider;

  private Namespace(Object unshare, List<String> user) {
    this.user = user;
    holder = Child.start(unshare, HOLD).awaitOutput("up");
    ip("link set lo up");
  }

  public static Namespace create() {
    List<String> unshare = List.of(Needs.program("unshare"), "--map-root-user", "--net");
    Needs.that(Child.succeeds(unshare, "true"), "permission to make a network namespace");
    return new Namespace(unshare, List.of("--user", "--preserve-credentials"));
  }

  /** Makes one in the machine's own user namespace, as an ordinary pod's is. That takes root. */
  public static Namespace createAsRoot() {
    List<String> unshare = List.of(Needs.program("unshare"), "--net");
    Needs.that(Child.succeeds(unshare, "true"), "permission to make a network namespace");
    return new Namespace(unshare, List.of());
  }

  /** Makes a second namespace, joined to this one by a cable whose ends both have this name. */
  public Namespace neighbour(String name) {
    Namespace other = new Namespace(Project.command(enter(), "unshare", "--net"), user);
    ip("link add name %s type veth peer name %1$s netns %d".formatted(name, other.holder.pid()));
    ip("link set " + name + " up");
    other.ip("link set " + name + " up");
    return other;
  }

  /** Returns the words that run a command inside. */
  public List<String> enter() {
    return Project.command(Needs.program("nsenter"), "-t", holder.pid(), "--net", user);
  }

  /**
   * Opens a socket inside, for this JVM to use. That takes root. A socket stays in the namespace of
   * the thread that made it, so {@code open} must make the descriptor at once, as channels do.
   */
  public synchronized <T> T open(Callable<T> open) {
    if (insider == null) {
      insider = Executors.newSingleThreadExecutor(Thread.ofPlatform().daemon().factory());
      Wait.result(insider.submit(this::join));
    }
    return Wait.result(insider.submit(open));
  }

  @SuppressWarnings("restricted")
  private void join() {
    Linker linker = Linker.nativeLinker();
    FunctionDescriptor twoIntegers = FunctionDescriptor.of(JAVA_INT, JAVA_INT, JAVA_INT);
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment path = arena.allocateFrom("/proc/" + holder.pid() + "/ns/net");
      FunctionDescriptor pathAndFlags = FunctionDescriptor.of(JAVA_INT, ADDRESS, JAVA_INT);
      Function<String, MemorySegment> libc = linker.defaultLookup()::findOrThrow;
      int file = (int) linker.downcallHandle(libc.apply("open"), pathAndFlags).invoke(path, 0);
      int result = (int) linker.downcallHandle(libc.apply("setns"), twoIntegers).invoke(file, 0);
      linker.downcallHandle(libc.apply("close"), FunctionDescriptor.ofVoid(JAVA_INT)).invoke(file);
      assertThat(result).as("setns").isZero();
    } catch (Throwable e) {
      insider.shutdown(); // Or its sockets would be the machine's own.
      throw new IllegalStateException(e);
    }
  }

  public String nft(String commands) {
    return Child.run(enter(), Needs.program("nft"), commands);
  }

  public void ip(String arguments) {
    Child.run(enter(), Needs.program("ip"), List.of(arguments.split(" ")));
  }

  /** Sets one of this namespace's own values below /proc/sys/net. */
  public void sysctl(String name, String value) {
    Child.run(enter(), "sh", "-c", "echo " + value + " > /proc/sys/net/" + name);
  }

  @Override
  public void close() {
    holder.close();
    if (insider != null) {
      insider.shutdown();
    }
  }
}
