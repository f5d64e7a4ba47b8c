package io.drainproxy.simulation;

import java.util.Random;

/**
 * Questions and answers in a protocol that the proxy cannot read; the connection is the one call.
 */
final class OpaqueDialogue extends Dialogue {
  private final Call call = newCall();
  private int questions = 1 + random.nextInt(4);
  private int owed;

  OpaqueDialogue(Random random, End client, End app, Fault fault) {
    super(random, client, app, fault);
    call.knownAt = client.send("\0?") + 1;
  }

  @Override
  void clientReads() {
    int end = client.input().indexOf("!");
    if (end >= 0) {
      client.take(end + 1);
      if (--questions > 0) {
        client.send("\0" + payload() + "?");
      } else {
        call.answer = Call.Answer.WHOLE;
      }
    }
  }

  /** One with a fault of its protocol keeps the connection in a pool. */
  @Override
  void clientActs(boolean mayCall) {
    if (questions == 0 && fault != Fault.IN_PROTOCOL) {
      client.close();
    }
  }

  @Override
  void appReads() {
    int end = app.input().indexOf("?");
    if (end >= 0) {
      app.take(end + 1);
      call.runs = 1;
      owed++;
    }
  }

  @Override
  void appActs() {
    if (owed > 0 && chance(3)) {
      owed--;
      app.send(payload() + "!");
    } else if (owed == 0 && app.sawFin()) {
      app.close();
    }
  }

  /** What a client sends after the app has closed is an exchange of its own. */
  @Override
  boolean mayHaveExtraExchange() {
    return appFailed || appStopped || fault != Fault.NONE;
  }

  @Override
  boolean opaque() {
    return true;
  }
}
