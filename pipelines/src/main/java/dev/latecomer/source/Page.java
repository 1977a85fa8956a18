package dev.latecomer.source;

import static java.util.Objects.requireNonNull;

import dev.latecomer.event.Event;
import dev.latecomer.event.Original;
import dev.latecomer.row.Cursor;
import dev.latecomer.row.Receipt;
import dev.latecomer.time.Verdict;
import dev.latecomer.window.WindowPolicy;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import net.jpountz.xxhash.XXHash64;
import net.jpountz.xxhash.XXHashFactory;
import org.apache.beam.sdk.transforms.windowing.IntervalWindow;
import org.joda.time.Instant;
import org.jspecify.annotations.Nullable;

/** Counts one page of a lane for its {@link Receipt}. */
final class Page {
  private static final int MOST_RECORDS = 16_384;

  /** A page's receipt is written again as it grows, so a slow lane's must not grow far. */
  private static final int MOST_WINDOWS = 2048;

  private static final XXHash64 HASH = XXHashFactory.fastestJavaInstance().hash64();

  // The places in a window's counts.
  private static final int ADMITTED = 0;
  private static final int TOO_LATE = 1;
  private static final int LATE = 2;

  private final WindowPolicy policy;
  private final long from;
  private final Cursor start;
  private final Map<IntervalWindow, long[]> byWindow = new HashMap<>();
  private String first = "";
  private String last = "";
  private @Nullable Original lastRecord;
  private long to;
  private long future;
  private long unreadable;
  private long lostOffsets;
  private long digest;

  // Neighbouring events mostly share their windows, and are counted together.
  private List<IntervalWindow> streakWindows = List.of();
  private long streak;

  private Receipt.WindowCount sessions =
      new Receipt.WindowCount(Long.MAX_VALUE, Long.MIN_VALUE, 0, 0, 0L);

  Page(WindowPolicy policy, long from, Cursor start) {
    this.policy = policy;
    this.from = from;
    this.to = from;
    this.start = start;
  }

  Page(WindowPolicy policy, Receipt soFar) {
    this(policy, soFar.from(), soFar.start());
    first = soFar.first();
    last = soFar.last();
    to = soFar.to();
    future = soFar.future();
    unreadable = soFar.unreadable();
    lostOffsets = soFar.lostOffsets();
    digest = requireNonNull(soFar.digest());
    for (Receipt.WindowCount count : soFar.windows()) {
      if (policy.isSessions()) {
        sessions = count;
      } else {
        byWindow.put(
            new IntervalWindow(
                Instant.ofEpochMilli(count.start()), Instant.ofEpochMilli(count.end())),
            new long[] {count.admitted(), count.tooLate(), requireNonNull(count.late())});
      }
    }
  }

  void addUnreadable(Original record) {
    add(record);
    unreadable++;
  }

  void addFuture(Original record) {
    add(record);
    future++;
  }

  void addLost(long offsets) {
    lostOffsets += offsets;
  }

  /** Returns the event's worst verdict, which is that for its oldest window. */
  Verdict addEvent(Event event, List<IntervalWindow> windows, long watermark) {
    add(event.original());
    long time = event.timeMillis();
    Verdict worst = policy.judge(windows.get(0), time, watermark);
    if (policy.isSessions()) {
      int missed = worst == Verdict.TOO_LATE ? 1 : 0;
      sessions =
          new Receipt.WindowCount(
              Math.min(sessions.start(), time),
              Math.max(sessions.end(), time + 1),
              sessions.admitted() + 1 - missed,
              sessions.tooLate() + missed,
              requireNonNull(sessions.late()) + (worst == Verdict.LATE ? 1 : 0));
    } else if (worst != Verdict.ON_TIME) {
      for (IntervalWindow window : windows) {
        Verdict verdict = policy.judge(window, time, watermark);
        long[] counts = counts(window);
        counts[verdict == Verdict.TOO_LATE ? TOO_LATE : ADMITTED]++;
        counts[LATE] += verdict == Verdict.LATE ? 1 : 0;
      }
    } else {
      if (windows != streakWindows) {
        endStreak();
        streakWindows = windows;
        // Entered now, so that where the page ends does not depend on when receipts were taken.
        windows.forEach(this::counts);
      }
      streak++;
    }
    return worst;
  }

  /** The number of records in the lane so far. */
  long end() {
    return to;
  }

  boolean isFull() {
    return to - from >= MOST_RECORDS || byWindow.size() >= MOST_WINDOWS;
  }

  Receipt receipt(String source, int laneIndex, long watermark) {
    endStreak();
    List<Receipt.WindowCount> windows = new ArrayList<>();
    byWindow.forEach(
        (window, counts) ->
            windows.add(
                new Receipt.WindowCount(
                    window.start().getMillis(),
                    window.end().getMillis(),
                    counts[ADMITTED],
                    counts[TOO_LATE],
                    counts[LATE])));
    windows.sort(Comparator.comparingLong(Receipt.WindowCount::start));
    if (sessions.admitted() + sessions.tooLate() > 0) {
      windows.add(sessions);
    }
    return new Receipt(
        source,
        laneIndex,
        from,
        to,
        start,
        first,
        lastRecord == null ? last : lastRecord.place(),
        watermark,
        future,
        unreadable,
        lostOffsets,
        windows,
        digest);
  }

  private void add(Original record) {
    digest += HASH.hash(record.buffer(), record.from(), record.length(), to);
    if (to++ == from) {
      first = record.place();
    }
    lastRecord = record;
  }

  private void endStreak() {
    for (IntervalWindow window : streakWindows) {
      counts(window)[ADMITTED] += streak;
    }
    streak = 0;
  }

  private long[] counts(IntervalWindow window) {
    return byWindow.computeIfAbsent(window, added -> new long[3]);
  }
}
