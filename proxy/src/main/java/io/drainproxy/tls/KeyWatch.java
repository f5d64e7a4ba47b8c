package io.drainproxy.tls;

import io.drainproxy.config.TlsKey;
import io.drainproxy.config.UserError;
import io.drainproxy.log.Reasons;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Follows the files of one key. It compares their content, so it does not matter whether they are
 * rewritten, renamed or, as in Kubernetes, reached through a link that is swapped.
 */
final class KeyWatch {
  private static final Logger LOG = LoggerFactory.getLogger(KeyWatch.class);

  private final TlsKey source;
  private @Nullable KeyFiles seen;
  private @Nullable String fault;
  private @Nullable String logged;
  private boolean loaded;

  KeyWatch(TlsKey source) {
    this.source = source;
  }

  /** A Secret may be empty until the app fills it, and the app waits for the sidecar to start. */
  List<Identity> start() {
    try {
      return load(KeyFiles.read(source));
    } catch (KeyFault e) {
      if (!e.tolerated) {
        throw new UserError(Reasons.oneLine(String.valueOf(e.getMessage())));
      }
      report(String.valueOf(e.getMessage()));
      return List.of();
    }
  }

  /** Returns the identities in the files if those have changed and are good, or else none. */
  List<Identity> renewed() {
    String before = fault;
    List<Identity> renewed = List.of();
    try {
      KeyFiles files = read();
      if (!files.equals(seen)) {
        renewed = load(files);
        renewed.forEach(_ -> LOG.info("using the new TLS key in {}", source));
      }
    } catch (KeyFault e) {
      fault = e.getMessage();
    }
    // Two files are not written in one instant, so a fault counts only when it is seen twice.
    if (fault != null && fault.equals(before)) {
      report(fault);
    }
    return renewed;
  }

  private KeyFiles read() throws KeyFault {
    try {
      return KeyFiles.read(source);
    } catch (KeyFault e) {
      seen = null;
      throw e;
    }
  }

  private List<Identity> load(KeyFiles files) throws KeyFault {
    seen = files;
    List<Identity> identities = new ArrayList<>();
    for (KeyFiles.Entry entry : files.entries()) {
      try {
        identities.add(new Identity(entry));
      } catch (KeyFault e) {
        if (!e.tolerated) {
          identities.forEach(Identity::free);
          throw e;
        }
        LOG.warn("{}; TLS with that key is relayed opaque", Reasons.of(e));
      }
    }
    loaded = true;
    fault = null;
    logged = null;
    return identities;
  }

  private void report(String line) {
    if (!line.equals(logged)) {
      logged = line;
      LOG.warn(
          "{}; {}",
          Reasons.oneLine(line),
          loaded ? "keeping the old key" : "TLS is relayed opaque until the key is there");
    }
  }
}
