package io.drainproxy.wire;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;

/** What both peers send, in order, to be played in random pieces with a drain at a random byte. */
final class Script {
  private record Step(Side side, String bytes) {}

  private final Random random;
  private final List<Step> steps = new ArrayList<>();

  Script(Random random) {
    this.random = random;
  }

  static String pick(Random random, String... choices) {
    return choices[random.nextInt(choices.length)];
  }

  Script add(Side side, String bytes) {
    steps.add(new Step(side, bytes));
    return this;
  }

  /** Plays the steps, and runs {@code between} after each. */
  void play(Tap tap, Urgency urgency, Runnable between) {
    int untilDrain = random.nextInt(steps.stream().mapToInt(step -> step.bytes.length()).sum());
    for (Step step : steps) {
      for (int at = 0, size; at < step.bytes.length(); at += size) {
        if (untilDrain == 0) {
          tap.urge(urgency);
        }
        size = Math.min(1 + random.nextInt(40), step.bytes.length() - at);
        size = untilDrain > 0 ? Math.min(size, untilDrain) : size;
        untilDrain -= size;
        tap.send(step.side, step.bytes.substring(at, at + size));
      }
      between.run();
    }
  }
}
