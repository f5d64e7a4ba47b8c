package io.drainproxy.drain;

import static io.drainproxy.drain.Stage.GET;
import static org.assertj.core.api.Assertions.assertThat;

import io.drainproxy.protocol.Side;
import io.drainproxy.protocol.Tap;
import io.drainproxy.protocol.http2.Frame;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** An app may answer before it has the whole upload, and then go on reading it. */
class EarlyAnswerTest {
  private static final String ACCEPTED = "HTTP/1.1 202 Accepted\r\nContent-Length: 0\r\n\r\n";
  private static final String REFUSED = "HTTP/1.1 413 Too Large\r\nContent-Length: 0\r\n\r\n";
  private static final String HTTP2_ACCEPTED = Frame.headers(1, "\u0008\u0003202", true);
  private static final String HTTP2_POST = Frame.PREFACE + Frame.headers(1, "\u0083", false);

  /** The start of an upload, the app's two possible answers, and the rest of the upload. */
  enum Upload {
    SIZED("POST /a HTTP/1.1\r\nContent-Length: 4\r\n\r\nab", ACCEPTED, REFUSED, "cd"),
    CHUNKED(
        "POST /a HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n", ACCEPTED, REFUSED, "0\r\n\r\n"),
    SPLICED(
        "POST /a HTTP/1.1\r\nContent-Length: 90000\r\n\r\n", ACCEPTED, REFUSED, "x".repeat(90_000)),
    HTTP2(
        HTTP2_POST,
        Frame.settings() + HTTP2_ACCEPTED,
        Frame.settings() + Frame.headers(1, "\u0008\u0003413", true),
        Frame.of(0, Frame.END_STREAM, 1, "cd"));

    final String start;
    final String accepted;
    final String refused;
    final String rest;

    Upload(String start, String accepted, String refused, String rest) {
      this.start = start;
      this.accepted = accepted;
      this.refused = refused;
      this.rest = rest;
    }
  }

  private final Stage stage = new Stage();

  @ParameterizedTest
  @EnumSource
  void anAcceptedUploadHoldsTheDrainThroughAPause(Upload upload) {
    Tap tap = stage.connect().client(upload.start).app(upload.accepted);
    assertThat(stage.hook().pass("15s").answers).isEmpty();
    assertThat(tap.client(upload.rest).toApp()).isEqualTo(upload.start + upload.rest);
    assertThat(stage.pass("4s").answers).containsExactly(Outcome.CLEAN);
    assertThat(tap.results()).isEqualTo(Map.of("delivered", 1L));
  }

  @ParameterizedTest
  @EnumSource
  void oneThatIsUnfinishedAtTheLastMomentIsCut(Upload upload) {
    Tap tap = stage.connect().client(upload.start).app(upload.accepted);
    stage.hook().pass("28999ms");
    assertThat(tap.client.gotReset).isFalse();
    assertThat(stage.pass("1ms").report().results()).isEqualTo(Map.of("cut", 1L));
    assertThat(tap.client.gotReset).isTrue();
  }

  @ParameterizedTest
  @EnumSource
  void aRefusedUploadIsNotWaitedFor(Upload upload) {
    Tap tap = stage.connect().client(upload.start).app(upload.refused);
    assertThat(tap.results()).isEqualTo(Map.of("delivered", 1L));
    assertThat(stage.hook().pass("8s").answers).containsExactly(Outcome.CLEAN);
  }

  @ParameterizedTest
  @EnumSource
  void eitherEndMayBreakItOffOnceItIsAnswered(Upload upload) {
    stage.connect().client(upload.start).app(upload.accepted).end(Side.APP);
    stage.connect().client(upload.start).app(upload.accepted).reset(Side.APP);
    stage.connect().client(upload.start).app(upload.accepted).end(Side.CLIENT).end(Side.APP);
    assertThat(stage.proxy.results()).isEqualTo(Map.of("delivered", 3L));
  }

  @Test
  void anHttp2AppBreaksItOffWithAReset() {
    Tap tap = stage.connect().client(HTTP2_POST).app(Upload.HTTP2.accepted + Frame.reset(1));
    assertThat(tap.results()).isEqualTo(Map.of("delivered", 1L));
  }

  @Test
  void aGrpcCallIsOverWithItsStatus() {
    String call = Frame.headers(1, "\u0083\u000f\u0010\u0010application/grpc", false);
    Tap tap = stage.connect().client(Frame.PREFACE + call).app(Upload.HTTP2.accepted);
    assertThat(tap.results()).isEqualTo(Map.of("delivered", 1L));
  }

  @Test
  void theNextRequestMayFollowInTheSameRead() {
    Tap tap = stage.connect().client(Upload.SIZED.start).app(ACCEPTED);
    assertThat(tap.client("cd" + Upload.SIZED.start).inFlight()).isOne();
    assertThat(tap.client("cd" + GET).app(ACCEPTED + ACCEPTED).results())
        .isEqualTo(Map.of("delivered", 3L));
  }
}
