package io.drainproxy.drain;

import java.net.InetAddress;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.SequencedMap;

/** Predicts each scraper's next call from its last two. Times are nanoseconds. */
public final class Scrapers {
  private static final int MOST = 16;
  private static final long LEEWAY = Duration.ofSeconds(1).toNanos();

  /** A scraper's latest call, and the time since the one before it, or 0. */
  private record Visit(long at, long interval) {}

  private final SequencedMap<InetAddress, Visit> visits = new LinkedHashMap<>();

  /** Notes that a scraper has been sent the figures as they stood {@code at} that time. */
  public void scraped(InetAddress scraper, long at) {
    Visit before = visits.remove(scraper);
    visits.put(scraper, new Visit(at, before == null ? 0 : at - before.at()));
    if (visits.size() > MOST) {
      visits.pollFirstEntry();
    }
  }

  /** Whether one that has not seen the news of time {@code since} is due before {@code limit}. */
  boolean expected(long since, long now, long limit) {
    for (Visit visit : visits.values()) {
      long next = visit.at() + visit.interval();
      boolean behind = visit.interval() > 0 && visit.at() - since < 0;
      if (behind && next - limit < 0 && now - next < LEEWAY + visit.interval() / 10) {
        return true;
      }
    }
    return false;
  }
}
