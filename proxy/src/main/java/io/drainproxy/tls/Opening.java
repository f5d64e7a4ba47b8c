package io.drainproxy.tls;

import io.drainproxy.log.Reasons;
import io.drainproxy.protocol.detect.ClientHello;
import io.drainproxy.transport.Link;
import java.io.IOException;
import java.net.ConnectException;
import java.util.List;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;

/**
 * The two handshakes of one connection. The app's comes first, and the client is answered only when
 * the app has proved its key and asked for no certificate. Until then the proxy can still step
 * aside, and let the two shake hands with each other; it does so whenever it is in doubt.
 */
public final class Opening {
  /** A fatal {@code protocol_version} alert. */
  private static final byte[] TOO_OLD = {21, 3, 1, 0, 2, 2, 70};

  /** The connection, as the handshakes need it. */
  public interface Host {
    /** Hands over the app's socket; null while something else is still to be written to it. */
    @Nullable Link takeApp();

    /** Gives up a socket that could not connect, and returns the next; null if there is none. */
    @Nullable Link redial(ConnectException failure);

    /** Has {@link #step} called again. */
    void wake();
  }

  /** How an opening ends. */
  public sealed interface Outcome {}

  /** Both handshakes are over. */
  public record Secured(TlsLink client, TlsLink app, boolean http2) implements Outcome {}

  /** The connection is to be relayed as it is, beginning with {@link #firstBytes}. */
  public record Unread() implements Outcome {}

  /** The client has left, or else has broken the protocol. */
  public record Failed(boolean clientLeft) implements Outcome {}

  private enum Stage {
    HELLO,
    APP_HANDSHAKE,
    /** The app has shown an unknown certificate, and the files are being read again. */
    KEY_LOOKUP,
    CLIENT_HANDSHAKE
  }

  private final TlsPort port;
  private final Link clientSocket;
  private final Host host;
  private final FirstBytes first = new FirstBytes();
  private Stage stage = Stage.HELLO;
  private @Nullable TlsLink app;
  private @Nullable TlsLink client;
  private boolean keysFresh;
  private int reserved;

  Opening(TlsPort port, Link clientSocket, Host host) {
    this.port = port;
    this.clientSocket = clientSocket;
    this.host = host;
  }

  /** Goes as far as the sockets allow, and returns null if that is not to the end. */
  public @Nullable Outcome step() {
    Outcome outcome = client == null ? beforeAnswering() : null;
    if (outcome == null && client != null && app != null) {
      outcome = answer(client, app);
    }
    if (outcome == null) {
      awaitEvents();
    }
    return outcome;
  }

  private @Nullable Outcome beforeAnswering() {
    ClientHello hello;
    try {
      if (!first.readFrom(clientSocket, port.tls.incoming)) {
        return stage == Stage.HELLO ? new Unread() : new Failed(true);
      }
      hello = first.hello();
    } catch (SSLException e) {
      return new Unread();
    } catch (IOException e) {
      return new Failed(true);
    }
    if (hello == null) {
      return null;
    }
    return hello.outdated() ? refuseOutdated() : askApp(hello);
  }

  private Outcome refuseOutdated() {
    port.warn("refusing a client that speaks nothing newer than TLS 1.1");
    try {
      clientSocket.write(port.tls.outgoing.clear().writeBytes(TOO_OLD), 0, TOO_OLD.length);
      return new Failed(false);
    } catch (IOException e) {
      return new Failed(true);
    }
  }

  private @Nullable Outcome askApp(ClientHello hello) {
    if (stage == Stage.HELLO && !port.admits(hello)) {
      return new Unread();
    }
    Link socket = stage == Stage.HELLO ? host.takeApp() : null;
    while (true) {
      try {
        if (socket != null) {
          greet(socket, hello);
        }
        return app != null && app.handshake() ? chooseKey(app) : null;
      } catch (ConnectException e) {
        release();
        socket = host.redial(e);
        if (socket == null) {
          return new Unread();
        }
      } catch (Session.CertificateRequested e) {
        port.stopReading(Reasons.of(e));
        return new Unread();
      } catch (IOException e) {
        port.relaysUnread("the handshake with the app failed: " + Reasons.of(e));
        return new Unread();
      }
    }
  }

  private void greet(Link socket, ClientHello hello) throws IOException {
    stage = Stage.APP_HANDSHAKE;
    reserved = Tls.HANDSHAKE_BYTES;
    port.tls.use(reserved);
    app = new TlsLink(port, socket, port.tls.context(false, hello.protocols()));
    app.session.allow(hello.tls13(), hello.tls12Suites());
    if (hello.serverName() != null) {
      app.session.askFor(hello.serverName());
    }
    app.writer.sendPlain(first.proxyHeader());
  }

  /** Only an app that holds one of the proxy's own keys is given a client's plain bytes. */
  private @Nullable Outcome chooseKey(TlsLink toApp) throws SSLException {
    Identity identity = port.tls.keys.inPlaceOf(toApp.session.serverCertificate());
    if (identity == null && keysFresh) {
      port.relaysUnread("the app's certificate is none of those in " + port.tls.keys);
      return new Unread();
    }
    if (identity == null && stage != Stage.KEY_LOOKUP) {
      stage = Stage.KEY_LOOKUP;
      port.tls.keys.readAgain(this::keysRead);
    } else if (identity != null) {
      String protocol = toApp.session.protocol();
      List<String> offered = protocol == null ? List.of() : List.of(protocol);
      client = new TlsLink(port, clientSocket, port.tls.context(true, offered));
      client.session.allowOnlyAs(toApp.session);
      identity.presentIn(client.session);
      client.reader.begin(first.records());
      stage = Stage.CLIENT_HANDSHAKE;
    }
    return null;
  }

  private void keysRead() {
    keysFresh = true;
    host.wake();
  }

  private @Nullable Outcome answer(TlsLink toClient, TlsLink toApp) {
    try {
      if (!toClient.handshake()) {
        return null;
      }
    } catch (SSLException e) {
      toClient.writer.sendAlert();
      port.warn("a client's TLS handshake failed: " + Reasons.of(e));
      return new Failed(false);
    } catch (IOException e) {
      return new Failed(true);
    }
    TlsLink.join(toClient, toApp);
    client = null;
    app = null;
    return new Secured(toClient, toApp, "h2".equals(toApp.session.protocol()));
  }

  private void awaitEvents() {
    if (client == null) {
      clientSocket.want(!first.full(), false);
    } else {
      client.want(true, false);
    }
    if (app != null) {
      app.want(stage == Stage.APP_HANDSHAKE, false);
    }
  }

  /** Whether the client has begun its handshake, and so is owed a result. */
  public boolean begun() {
    return first.clientHasSpoken();
  }

  public boolean waitsForApp() {
    return stage == Stage.APP_HANDSHAKE;
  }

  /** Returns all that the client sent before it was answered. */
  public byte[] firstBytes() {
    return first.all();
  }

  /** Returns the memory that the client's first bytes take. */
  public int buffered() {
    return first.all().length;
  }

  /** Lets go of all that an outcome has not taken over. The sockets stay open. */
  public void release() {
    if (client != null) {
      client.free();
    }
    if (app != null) {
      app.free();
    }
    client = null;
    app = null;
    port.tls.use(-reserved);
    reserved = 0;
  }
}
