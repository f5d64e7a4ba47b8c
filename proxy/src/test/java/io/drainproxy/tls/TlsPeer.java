package io.drainproxy.tls;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.drainproxy.fake.FakeLoop;
import io.drainproxy.fake.FakeSocket;
import java.nio.ByteBuffer;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLEngineResult;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLParameters;

/** A client or an app: the JDK's engine at the far end of a socket in memory. */
final class TlsPeer {
  final FakeSocket socket = new FakeLoop().connect("10.0.0.7");
  final SSLEngine engine;

  /** What the peer has sent, and the network has yet to deliver. */
  final StringBuilder onTheWay = new StringBuilder();

  final StringBuilder heard = new StringBuilder();

  /** How many of the proxy's bytes the peer has read. */
  int consumed;

  TlsPeer(SSLContext context, boolean client) {
    engine = context.createSSLEngine("shop.example", 443);
    engine.setUseClientMode(client);
    SSLParameters parameters = engine.getSSLParameters();
    parameters.setApplicationProtocols(new String[] {"h2", "http/1.1"});
    engine.setSSLParameters(parameters);
  }

  /** Reads all that the proxy has written, and answers as the protocol asks. */
  void turn() throws SSLException {
    for (boolean moved = true; moved; ) {
      ByteBuffer plain = ByteBuffer.allocate(engine.getSession().getApplicationBufferSize());
      byte[] input = socket.received().substring(consumed).getBytes(ISO_8859_1);
      SSLEngineResult result = engine.unwrap(ByteBuffer.wrap(input), plain);
      consumed += result.bytesConsumed();
      heard.append(new String(plain.array(), 0, plain.position(), ISO_8859_1));
      Runnable task = engine.getDelegatedTask();
      if (task != null) {
        task.run();
      }
      moved = say("") || task != null || result.bytesConsumed() > 0;
    }
  }

  /** Puts a record on its way, and returns whether there was one to send. */
  boolean say(String text) throws SSLException {
    ByteBuffer record = ByteBuffer.allocate(engine.getSession().getPacketBufferSize());
    engine.wrap(ByteBuffer.wrap(text.getBytes(ISO_8859_1)), record);
    onTheWay.append(new String(record.array(), 0, record.position(), ISO_8859_1));
    return record.position() > 0;
  }

  void deliver(int most) {
    int count = Math.min(most, onTheWay.length());
    socket.send(onTheWay.substring(0, count));
    onTheWay.delete(0, count);
  }
}
