package dev.latecomer.lane;

import dev.latecomer.storage.Storage;
import dev.latecomer.store.progress.Heartbeat;
import dev.latecomer.store.progress.Standing;
import dev.latecomer.time.TimeRules;
import java.io.IOException;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * What a reader knows of the lanes that other readers have, from their heartbeats. One counts only
 * once it has been seen to change, so no clocks are compared, and an earlier run's is never taken
 * for a living reader's.
 */
final class Peers {
  /** Heartbeats are written and read no more often than this. */
  static final long LEAST_PAUSE_MILLIS = 200;

  private static final long STALE_AFTER_MILLIS = 5 * Heartbeat.EVERY_MILLIS;

  private record Heard(Heartbeat beat, boolean hasChanged, long at) {}

  private final SourceContext context;
  private final Set<Integer> own;

  /** The indexes of this source's lanes that other readers have. */
  private final List<Integer> siblings;

  private final Map<String, Heard> byReader = new HashMap<>();
  private long lookedAt;

  Peers(SourceContext context, List<Lane> lanes) {
    this.context = context;
    this.own = lanes.stream().map(Lane::index).collect(Collectors.toSet());
    this.siblings =
        IntStream.range(0, context.lanes().size())
            .filter(index -> !own.contains(index))
            .boxed()
            .toList();
  }

  /** Whether the same windows wait for some other reader. */
  boolean exist() {
    return hasSiblings() || context.sharesWindows();
  }

  boolean hasSiblings() {
    return !siblings.isEmpty();
  }

  /** Reads the heartbeats, unless that was done within this long. */
  void look(long now, long everyMillis) throws IOException {
    if (!exist() || now - lookedAt < everyMillis) {
      return;
    }
    Storage storage = Storage.at(context.folder());
    if (now - lookedAt < storage.rewritePause().toMillis()) {
      return;
    }
    Map<String, Heard> before = Map.copyOf(byReader);
    byReader.clear();
    for (Heartbeat beat : Heartbeat.readAll(storage)) {
      Heard last = before.get(beat.reader());
      if (isOfSameSource(beat)
          ? Collections.disjoint(own, beat.cursors().keySet())
          : context.sharesWindows()) {
        byReader.put(
            beat.reader(),
            last != null && last.beat().equals(beat) ? last : new Heard(beat, lookedAt > 0, now));
      }
    }
    lookedAt = now;
  }

  /** The lanes of living readers that the same windows wait for. */
  Stream<Standing> living(long now) {
    return byReader.values().stream()
        .filter(heard -> isLiving(heard, now))
        .flatMap(heard -> heard.beat().standings().values().stream());
  }

  /** This source's other lanes. One that nothing fresh is known of is taken to be active. */
  List<Standing> siblings(long now) {
    return siblings.stream().map(index -> standingOf(index, now)).toList();
  }

  private Standing standingOf(int index, long now) {
    Standing known = new Standing(TimeRules.START_OF_TIME, Standing.Pace.KEEPING_UP);
    for (Heard heard : byReader.values()) {
      Standing said = isOfSameSource(heard.beat()) ? heard.beat().standings().get(index) : null;
      if (said != null && isLiving(heard, now)) {
        return said;
      } else if (said != null && said.pace() == Standing.Pace.ENDED) {
        known = said;
      } else if (said != null && heard.hasChanged()) {
        known = new Standing(said.watermark(), Standing.Pace.KEEPING_UP);
      }
    }
    return known;
  }

  private boolean isOfSameSource(Heartbeat beat) {
    return beat.source().equals(context.source().name());
  }

  private static boolean isLiving(Heard heard, long now) {
    return heard.hasChanged() && now - heard.at() < STALE_AFTER_MILLIS;
  }
}
