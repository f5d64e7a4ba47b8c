package io.drainproxy.app;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.drainproxy.config.Settings;
import io.drainproxy.tls.TestKey;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import javax.net.ServerSocketFactory;
import javax.net.ssl.SSLException;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class AppClientTest {
  private static final String OK = "HTTP/1.1 200 OK\r\n";

  private final List<String> heard = new CopyOnWriteArrayList<>();
  @AutoClose private ServerSocket listener;

  @ParameterizedTest
  @ValueSource(
      strings = {
        OK + "Content-Length: 2\r\n\r\n12",
        OK + "Transfer-Encoding: chunked\r\n\r\n1\r\n1\r\n1\r\n2\r\n0\r\n\r\n",
        "HTTP/1.0 200 OK\r\n\r\n12",
        "HTTP/1.1 103 Early Hints\r\n\r\n" + OK + "Content-Length: 2\r\n\r\n12"
      })
  void aBodyIsReadHoweverItIsFramed(String answer) throws IOException {
    serve(ServerSocketFactory.getDefault(), answer);
    assertThat(ask("http", true)).isEqualTo(12);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        OK,
        OK + "Content-Length: 2\r\n\r\n0",
        OK + "Transfer-Encoding: chunked\r\n\r\n1\r\n0\r\n",
        "HTTP/1.1 101 Switching Protocols\r\nUpgrade: websocket\r\n\r\n0"
      })
  void anAnswerThatIsNotWholeIsNoCount(String answer) throws IOException {
    serve(ServerSocketFactory.getDefault(), answer);
    assertThatThrownBy(() -> ask("http", true)).isInstanceOf(IOException.class);
  }

  @Test
  void outsideThePodOnlyTheUrlsOwnHostIsSent() throws IOException {
    serve(ServerSocketFactory.getDefault(), "HTTP/1.1 400 Bad Request\r\n\r\n");

    assertThatThrownBy(() -> ask("http", false)).hasMessageContaining("work.headers");
    assertThat(heard).filteredOn(line -> line.startsWith("Host")).hasSize(1);
  }

  @Test
  void aSelfSignedCertificateWillDoOnlyInsideThePod(@TempDir Path folder) throws Exception {
    serve(TestKey.make(folder, "EC").context().getServerSocketFactory(), OK + "\r\n0");

    assertThatThrownBy(() -> ask("https", false)).isInstanceOf(SSLException.class);
    assertThat(heard).isEmpty();
    assertThat(ask("https", true)).isZero();
  }

  private double ask(String scheme, boolean inPod) throws IOException {
    String url = scheme + "://127.0.0.1:" + listener.getLocalPort() + "/busy";
    Settings settings = Settings.load(Map.of("DRAIN_WORK_CHECKS", url), null);
    AppClient client = new AppClient(settings, new AppAddresses(settings), _ -> inPod);
    return BackgroundWork.ask(client, settings.work().checks().getFirst()).value();
  }

  private void serve(ServerSocketFactory sockets, String answer) throws IOException {
    listener = sockets.createServerSocket(0, 50, InetAddress.ofLiteral("127.0.0.1"));
    Thread.startVirtualThread(
        () -> {
          while (!listener.isClosed()) {
            answerOne(answer);
          }
        });
  }

  private void answerOne(String answer) {
    try (Socket socket = listener.accept()) {
      BufferedReader in =
          new BufferedReader(new InputStreamReader(socket.getInputStream(), ISO_8859_1));
      for (String line; (line = in.readLine()) != null && !line.isEmpty(); ) {
        heard.add(line);
      }
      socket.getOutputStream().write(answer.getBytes(ISO_8859_1));
    } catch (IOException _) {
      // The client has refused the certificate, or the test is over.
    }
  }
}
