package io.drainproxy.fake;

import io.drainproxy.connection.Relay;
import io.drainproxy.drain.OpenConnection;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import net.jqwik.api.lifecycle.AroundPropertyHook;
import net.jqwik.api.lifecycle.PropagationMode;
import net.jqwik.api.lifecycle.PropertyExecutionResult;
import net.jqwik.api.lifecycle.PropertyExecutor;
import net.jqwik.api.lifecycle.PropertyLifecycleContext;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/**
 * Closes the connections that a test leaves open in a {@link FakeRelay}. They may own buffers, and
 * Netty would report those as the relay's leak. JUnit and jqwik find it in META-INF/services.
 */
public final class RelayCleanup implements AfterEachCallback, AroundPropertyHook {
  private static final Queue<Relay> OPEN = new ConcurrentLinkedQueue<>();

  static void register(Relay relay) {
    OPEN.add(relay);
  }

  public static void closeAll() {
    for (Relay relay; (relay = OPEN.poll()) != null; ) {
      relay.watch(null);
      relay.connections().forEach(OpenConnection::cut);
    }
  }

  @Override
  public void afterEach(ExtensionContext test) {
    closeAll();
  }

  @Override
  public PropertyExecutionResult aroundProperty(
      PropertyLifecycleContext context, PropertyExecutor property) {
    try {
      return property.execute();
    } finally {
      closeAll();
    }
  }

  @Override
  public PropagationMode propagateTo() {
    return PropagationMode.ALL_DESCENDANTS;
  }
}
