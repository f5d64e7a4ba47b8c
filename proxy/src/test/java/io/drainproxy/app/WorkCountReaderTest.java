package io.drainproxy.app;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.drainproxy.config.Settings;
import io.netty.buffer.Unpooled;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class WorkCountReaderTest {
  private static final String TEXT =
      """
      # HELP jobs Jobs 99
      jobs{queue="mail",note="a} \\"b\\", queue=\\"x\\" # 7"} 2.0\r
      jobs{queue="slow",} 3 1700000000000
      jobs_total 1000
      idle 0 # {trace="a"} 5
      broken NaN
      """;

  private static double read(String series, String answer) throws IOException {
    return count(Map.of("DRAIN_WORK_CHECKS", "/m " + series), answer).value();
  }

  private static WorkCountReader.Count count(Map<String, String> settings, String answer)
      throws IOException {
    WorkCountReader reader =
        new WorkCountReader(Settings.load(settings, null).work().checks().getFirst());
    for (byte each : answer.getBytes(StandardCharsets.UTF_8)) {
      reader.take(Unpooled.wrappedBuffer(new byte[] {each}));
    }
    return reader.result();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "executor_active_threads 0 | @Async",
        "executor_active_threads{name=\"mail\"} 0 | @Async",
        "DEFAULT;tasks_scheduled_execution_seconds_count 8 | @Scheduled",
        "DEFAULT;kafka_consumer_connection_count{client_id=\"a\"} NaN | listener",
        "DEFAULT;spring_kafka_listener_seconds_count 70 | listener",
        "DEFAULT |",
        "DEFAULT;tasks_scheduled_execution_seconds_count 8;tasks_scheduled_execution_active_seconds_count 0 |",
        "DEFAULT;tasks_scheduled_execution_seconds_count 8;executor_active_threads{name=\"taskScheduler\"} 0 |"
      })
  void theSpringPresetSaysWhatItCannotSeeAndDoesNotCountTheSigns(String lines, String unseen)
      throws IOException {
    String page =
        lines
            .replace("DEFAULT", "executor_active_threads{name=\"applicationTaskExecutor\"} 0")
            .replace(';', '\n');

    WorkCountReader.Count count = count(Map.of("DRAIN_WORK_PRESET", "spring"), page);

    assertThat(count.value()).isZero();
    assertThat(count.blindSpot().isPresent()).isEqualTo(unseen != null);
    count.blindSpot().ifPresent(advice -> assertThat(advice).contains(unseen));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "jobs | 5",
        "jobs{queue=\"mail\"} | 2",
        "jobs{queue!=mail} + idle | 3",
        "jobs + jobs{queue=mail} | 5",
        "idle + absent? | 0"
      })
  void seriesArePickedByNameAndLabelsAndSummed(String series, double sum) throws IOException {
    assertThat(read(series, TEXT)).isEqualTo(sum);
  }

  @ParameterizedTest
  @ValueSource(strings = {"absent", "idle + absent", "absent?", "jobs{queue=x}", "broken", ""})
  void whatIsAbsentOrUnreadableIsNotZero(String series) {
    assertThatThrownBy(() -> read(series, TEXT)).isInstanceOf(IOException.class);
  }

  @Test
  void aPlainNumberMayHaveSpaceAroundIt() throws IOException {
    assertThat(read("", " 4\r\n\r\n")).isEqualTo(4);
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "-1", "0\n0", "0d", "NaN", "{\"busy\":0}", "1e999"})
  void anythingElseIsNoPlainNumber(String answer) {
    assertThatThrownBy(() -> read("", answer)).isInstanceOf(IOException.class);
  }

  @Test
  void anEndlessLineIsRefused() {
    assertThatThrownBy(() -> read("jobs", "0".repeat(100_000))).hasMessageContaining("64 KiB");
  }
}
