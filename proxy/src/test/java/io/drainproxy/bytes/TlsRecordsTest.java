package io.drainproxy.bytes;

import static org.assertj.core.api.Assertions.assertThat;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class TlsRecordsTest {
  private final ByteBuf stream =
      Unpooled.wrappedBuffer(
          new byte[] {22, 3, 1, 0, 2, 23, 3, 23, 3, 3, 0, 0, 21, 3, 3, 0, 2, 1, 0});

  @Test
  void theSameHeadersAreFoundWhereverTheBytesAreSplit() {
    int end = stream.writerIndex();
    for (int split = 0; split <= end; split++) {
      TlsRecords records = new TlsRecords();
      List<String> found = new ArrayList<>();

      follow(records, 0, split, found);
      assertThat(records.arrived() == 0).isEqualTo(List.of(0, 7, 12, end).contains(split));
      follow(records, split, end, found);

      assertThat(found).containsExactly("22: 2 at 5", "23: 0 at 12", "21: 2 at 17");
      assertThat(records.arrived()).isZero();
    }
  }

  private void follow(TlsRecords records, int from, int to, List<String> found) {
    for (int at = from; (at = records.nextPayload(stream, at, to)) != TlsRecords.NONE; ) {
      found.add(records.type() + ": " + records.length() + " at " + at);
    }
  }
}
