package io.drainproxy.app;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.drainproxy.config.Endpoint;
import io.drainproxy.config.PortMapping;
import io.drainproxy.config.Settings;
import io.drainproxy.protocol.detect.ProxyHeader;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.embedded.EmbeddedChannel;
import io.netty.handler.codec.http.HttpContent;
import io.netty.handler.codec.http.HttpObject;
import io.netty.handler.codec.http.HttpResponse;
import io.netty.handler.codec.http.HttpResponseDecoder;
import io.netty.handler.codec.http.LastHttpContent;
import io.netty.handler.ssl.util.InsecureTrustManagerFactory;
import io.netty.util.NetUtil;
import io.netty.util.ReferenceCountUtil;
import java.io.IOException;
import java.io.InputStream;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.Socket;
import java.security.GeneralSecurityException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import java.util.stream.Stream;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSocket;
import org.jspecify.annotations.Nullable;

/**
 * Calls the app's HTTP endpoints; blocks. An app that dribbles its answer can hold a worker thread,
 * but never the drain. The JDK's clients can send neither a PROXY header nor a chosen Host.
 */
final class AppClient {
  private static final int TIMEOUT_MILLIS = 5000;

  /** How servers turn away a Host that is not theirs, without running the request. */
  private static final Set<Integer> WRONG_HOST = Set.of(400, 403, 404, 421);

  /** Takes a response's body, piece by piece. */
  interface Body {
    void take(ByteBuf piece) throws IOException;
  }

  private final Settings settings;
  private final AppAddresses addresses;
  private final Predicate<InetAddress> inPod;
  private final Map<String, String> headers = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
  private final Map<Endpoint, String> acceptedHosts = new ConcurrentHashMap<>();

  AppClient(Settings settings, AppAddresses addresses, Predicate<InetAddress> inPod) {
    this.settings = settings;
    this.addresses = addresses;
    this.inPod = inPod;
    headers.put("User-Agent", "drain-proxy");
    headers.put("Accept", "text/plain, */*;q=0.5");
    headers.put("Connection", "close");
    settings.work().headers().forEach(header -> headers.put(header.name(), header.value()));
  }

  void get(Endpoint endpoint, Body body) throws IOException {
    call("GET", endpoint, body);
  }

  void post(Endpoint endpoint) throws IOException {
    call(endpoint.byGet() ? "GET" : "POST", endpoint, null);
  }

  private void call(String method, Endpoint endpoint, @Nullable Body body) throws IOException {
    int status = 0;
    for (String host : hostsFor(endpoint)) {
      try (Socket socket = connect(endpoint, host)) {
        socket.getOutputStream().write(request(method, endpoint, host));
        status = read(socket.getInputStream(), body);
      }
      if (status / 100 == 2) {
        acceptedHosts.put(endpoint, host);
        return;
      }
      if (!WRONG_HOST.contains(status)) {
        throw new IOException("it answered " + status);
      }
    }
    throw new IOException("it answered " + status + "; if it checks Host, see work.headers");
  }

  /** An app that checks Host mostly allows localhost, or the pod's address for its probes. */
  private List<String> hostsFor(Endpoint endpoint) throws IOException {
    String known = headers.getOrDefault("Host", acceptedHosts.get(endpoint));
    if (known != null) {
      return List.of(known);
    }
    InetAddress address = addressOf(endpoint);
    Stream<String> names = Stream.of(endpoint.host().orElse(NetUtil.toAddressString(address)));
    if (inPod.test(address)) {
      Stream<String> own = PodAddresses.OUTWARD.stream().limit(2).map(NetUtil::toAddressString);
      names = Stream.concat(names, Stream.concat(Stream.of("localhost"), own));
    }
    return names
        .map(name -> NetUtil.toSocketAddressString(name, endpoint.port()))
        .map(host -> host.replaceFirst(endpoint.tls() ? ":443$" : ":80$", ""))
        .distinct()
        .toList();
  }

  private byte[] request(String method, Endpoint endpoint, String host) {
    Map<String, String> fields = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    if (method.equals("POST")) {
      fields.putAll(Map.of("Content-Type", "application/json", "Content-Length", "0"));
    }
    fields.putAll(headers);
    fields.put("Host", host);
    StringBuilder head = new StringBuilder(method + " " + endpoint.target() + " HTTP/1.1\r\n");
    fields.forEach((name, value) -> head.append(name + ": " + value + "\r\n"));
    return (head + "\r\n").getBytes(UTF_8);
  }

  private Socket connect(Endpoint endpoint, String host) throws IOException {
    try {
      return connectOnce(endpoint, host);
    } catch (ConnectException e) {
      // The app may be at another of the pod's addresses; looking for it notes which.
      if (endpoint.host().isEmpty() && appAt(endpoint).listening()) {
        return connectOnce(endpoint, host);
      }
      throw e;
    }
  }

  /** A port that the proxy relays is spoken to as the relay speaks to it. */
  private Socket connectOnce(Endpoint endpoint, String host) throws IOException {
    InetSocketAddress peer = new InetSocketAddress(addressOf(endpoint), endpoint.port());
    boolean local = inPod.test(peer.getAddress());
    List<PortMapping> relayed =
        settings.ports().stream()
            .filter(port -> port.app().equals(new PortMapping.Tcp(endpoint.port())))
            .filter(_ -> local || endpoint.host().isEmpty())
            .toList();
    Socket socket = new Socket(Proxy.NO_PROXY);
    try {
      socket.connect(peer, TIMEOUT_MILLIS);
      socket.setSoTimeout(TIMEOUT_MILLIS);
      if (!relayed.isEmpty() && settings.clientAddress() == Settings.ClientAddress.PROXY_V2) {
        InetSocketAddress own = (InetSocketAddress) socket.getLocalSocketAddress();
        socket.getOutputStream().write(ProxyHeader.of(own, peer));
      }
      if (!endpoint.tls() && relayed.stream().noneMatch(PortMapping::tls)) {
        return socket;
      }
      String name = host.replaceFirst(":\\d+$", "");
      return secure(socket, local ? name : endpoint.host().orElse(name), local);
    } catch (IOException | GeneralSecurityException e) {
      socket.close();
      throw e instanceof IOException failure ? failure : new IOException(e);
    }
  }

  /** Nobody can come between two of a pod's containers, so only there any certificate will do. */
  private static Socket secure(Socket plain, String name, boolean local)
      throws IOException, GeneralSecurityException {
    SSLContext context = SSLContext.getInstance("TLS");
    context.init(
        null, local ? InsecureTrustManagerFactory.INSTANCE.getTrustManagers() : null, null);
    SSLSocket socket =
        (SSLSocket) context.getSocketFactory().createSocket(plain, name, plain.getPort(), true);
    SSLParameters parameters = socket.getSSLParameters();
    parameters.setEndpointIdentificationAlgorithm(local ? null : "HTTPS");
    socket.setSSLParameters(parameters);
    return socket;
  }

  /** Returns the status. Only a success has its body read, and only if that is wanted. */
  private static int read(InputStream in, @Nullable Body body) throws IOException {
    EmbeddedChannel decoder = new EmbeddedChannel(new HttpResponseDecoder());
    byte[] chunk = new byte[8192];
    int status = 0;
    try {
      while (true) {
        HttpObject part = next(in, chunk, decoder);
        try {
          if (part.decoderResult().isFailure()) {
            throw new IOException("the answer is not HTTP");
          }
          status = part instanceof HttpResponse head ? head.status().code() : status;
          if (status >= 200 && (body == null || status >= 300)) {
            return status;
          }
          if (status >= 200 && body != null && part instanceof HttpContent piece) {
            body.take(piece.content());
            if (part instanceof LastHttpContent) {
              return status;
            }
          }
        } finally {
          ReferenceCountUtil.release(part);
        }
      }
    } finally {
      decoder.finishAndReleaseAll();
    }
  }

  private static HttpObject next(InputStream in, byte[] chunk, EmbeddedChannel decoder)
      throws IOException {
    while (decoder.inboundMessages().isEmpty() && decoder.isOpen()) {
      int count = in.read(chunk);
      if (count < 0) {
        decoder.finish();
      } else {
        decoder.writeInbound(Unpooled.copiedBuffer(chunk, 0, count));
      }
    }
    Object part = decoder.readInbound();
    if (part instanceof HttpObject http) {
      return http;
    }
    ReferenceCountUtil.release(part);
    throw new IOException("the answer was cut short");
  }

  private InetAddress addressOf(Endpoint endpoint) throws IOException {
    return endpoint.host().isEmpty()
        ? appAt(endpoint).host()
        : InetAddress.getByName(endpoint.host().get());
  }

  private AppAddress appAt(Endpoint endpoint) {
    return addresses.of(new PortMapping.Tcp(endpoint.port()));
  }
}
