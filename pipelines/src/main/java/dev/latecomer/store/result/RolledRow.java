package dev.latecomer.store.result;

import dev.latecomer.aggregate.Timing;
import dev.latecomer.columnar.ByteReader;
import dev.latecomer.columnar.ByteWriter;
import dev.latecomer.measure.Measure;
import dev.latecomer.measure.Totals;
import dev.latecomer.row.ResultRow;
import dev.latecomer.window.WindowPolicy;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import org.apache.beam.sdk.transforms.windowing.IntervalWindow;
import org.jspecify.annotations.Nullable;

/**
 * Some rows merged into one. Its revision is the sum of theirs, so it rises when any of them does.
 */
record RolledRow(
    String source,
    String key,
    IntervalWindow window,
    Totals totals,
    @Nullable Totals onTime,
    long lateCount,
    Timing timing,
    long revision) {
  /** A row has the last of these that any of its parts has. */
  private static final List<Timing> PRECEDENCE =
      List.of(Timing.ON_TIME, Timing.LATE, Timing.RECONCILED, Timing.EARLY);

  RolledRow(ResultRow row, String key, IntervalWindow window) {
    this(
        row.source(),
        key,
        window,
        row.totals(),
        row.onTime(),
        row.lateCount(),
        row.timing(),
        row.revision());
    // Ids are of no use here, and there may be millions.
    totals.ids().clear();
  }

  /** It adds to its own totals. */
  RolledRow with(RolledRow other) {
    return new RolledRow(
        source,
        key,
        window,
        totals.merge(other.totals),
        onTime == null || other.onTime == null ? null : onTime.merge(other.onTime),
        lateCount + other.lateCount,
        Collections.max(
            List.of(timing, other.timing), Comparator.comparingInt(PRECEDENCE::indexOf)),
        revision + other.revision);
  }

  /** It is final only once no row can join it. */
  ResultRow toRow(WindowPolicy policy, long completeThrough) {
    long end = window.end().getMillis();
    boolean isFinal = onTime != null && policy.finalAt(window) <= completeThrough;
    return new ResultRow(
        source,
        key,
        window.start().getMillis(),
        end,
        totals,
        lateCount,
        end > completeThrough && !isFinal ? Timing.EARLY : timing,
        isFinal,
        policy.finalAt(window),
        revision,
        isFinal ? onTime : null,
        null);
  }

  void write(ByteWriter out) {
    out.writeText(source);
    out.writeText(key);
    out.writeWindow(window);
    totals.write(out);
    out.put(onTime == null ? 0 : 1);
    if (onTime != null) {
      onTime.write(out);
    }
    out.writeLong(lateCount);
    out.writeText(timing.name());
    out.writeLong(revision);
  }

  static RolledRow read(List<Measure> measures, ByteReader in) {
    return new RolledRow(
        in.readText(),
        in.readText(),
        in.readWindow(),
        Totals.read(measures, in),
        in.get() == 0 ? null : Totals.read(measures, in),
        in.readLong(),
        Timing.valueOf(in.readText()),
        in.readLong());
  }
}
