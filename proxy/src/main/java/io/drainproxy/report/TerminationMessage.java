package io.drainproxy.report;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.List;
import java.util.Map;

/** A report, abridged until the kubelet will not cut it short and so make it unreadable. */
public final class TerminationMessage {
  /** The kubelet shares 12 KiB equally among a pod's containers. This is for 16, less a newline. */
  private static final int MOST_BYTES = 12 * 1024 / 16 - 1;

  private TerminationMessage() {}

  /** Returns the report as JSON. Its outcome and its counts are always whole. */
  public static String of(DrainReport report) {
    Map<String, Object> fields = Json.fields(report);
    List<Map<String, Object>> lost = report.lost().stream().map(Json::fields).toList();
    List<String> advice = report.advice();
    while (Json.write(fields).getBytes(UTF_8).length > MOST_BYTES) {
      if (lost.size() > 1 || (!lost.isEmpty() && advice.size() <= 1)) {
        lost = lost.subList(0, lost.size() - 1);
      } else if (advice.size() > 1) {
        advice = advice.subList(0, advice.size() - 1);
      } else if (!advice.isEmpty()) {
        String shorter = advice.getFirst().replaceFirst("\\s*\\S*$", "");
        advice = shorter.isEmpty() ? List.of() : List.of(shorter + "...");
      } else if (fields.remove("pending_work") == null) {
        break;
      }
      fields.putAll(Map.of("lost", lost, "advice", advice, "abridged", true));
    }
    return Json.write(fields);
  }
}
