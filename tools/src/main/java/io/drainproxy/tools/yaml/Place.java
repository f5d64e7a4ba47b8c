package io.drainproxy.tools.yaml;

import io.drainproxy.config.UserError;

/** A line of a file, counted from 1. */
public record Place(String file, int line) {
  /** Returns an error that starts with this place. */
  public UserError error(String problem) {
    return new UserError(this + ": " + problem);
  }

  @Override
  public String toString() {
    return file + ":" + line;
  }
}
