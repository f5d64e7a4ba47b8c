package io.drainproxy.drain;

/** What starts a drain. */
public enum Trigger implements Labelled {
  HOOK,
  SIGNAL,
  COMMAND
}
