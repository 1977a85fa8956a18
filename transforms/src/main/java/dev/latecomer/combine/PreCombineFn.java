package dev.latecomer.combine;

import dev.latecomer.columnar.Selection;
import dev.latecomer.columnar.Verdicts;
import dev.latecomer.measure.Measure;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import org.apache.beam.sdk.transforms.windowing.IntervalWindow;
import org.apache.beam.sdk.values.KV;
import org.joda.time.Instant;

/**
 * Combines a bundle into one table for each shard and window, so that little is shuffled. An event
 * is added once, to a slice that its sliding windows share.
 */
final class PreCombineFn extends BufferingFn<KV<String, KV<IntervalWindow, TotalsTable>>> {
  private static final long serialVersionUID = 1L;

  private final List<Measure> measures;
  private final int shards;
  private transient Map<Verdicts, TotalsTable> slices;

  PreCombineFn(List<Measure> measures, int shards) {
    this.measures = measures;
    this.shards = shards;
  }

  @Setup
  public void setUp() {
    slices = new LinkedHashMap<>();
  }

  @Override
  void add(Selection events) {
    TotalsTable slice =
        slices.computeIfAbsent(events.verdicts(), first -> new TotalsTable(measures));
    long keys = slice.keys.size();
    long bytes = slice.keys.texts().byteCount();
    slice.add(events.block(), events.rows(), false, false);
    int windows = events.verdicts().windows().size();
    grow((slice.keys.size() - keys) * windows, (slice.keys.texts().byteCount() - bytes) * windows);
  }

  @Override
  void flush(BiConsumer<KV<String, KV<IntervalWindow, TotalsTable>>, Instant> out) {
    Map<IntervalWindow, Map<Integer, TotalsTable>> tables = new LinkedHashMap<>();
    slices.forEach(
        (verdicts, slice) -> {
          int[][] byShard = slice.keys.byShard(shards);
          for (int i = verdicts.tooLate(); i < verdicts.windows().size(); i++) {
            spread(
                slice,
                byShard,
                verdicts.in(i) == Verdicts.Kind.LATE,
                tables.computeIfAbsent(verdicts.windows().get(i), first -> new HashMap<>()));
          }
        });
    slices.clear();
    tables.forEach(
        (window, own) ->
            own.forEach(
                (shard, table) ->
                    out.accept(
                        KV.of(shard.toString(), KV.of(window, table)), window.maxTimestamp())));
  }

  private void spread(
      TotalsTable slice, int[][] byShard, boolean isLate, Map<Integer, TotalsTable> tables) {
    for (int shard = 0; shard < shards; shard++) {
      if (byShard[shard].length > 0) {
        TotalsTable table = tables.computeIfAbsent(shard, first -> new TotalsTable(measures));
        for (int code : byShard[shard]) {
          table.totals.merge(
              TotalsTable.slot(table.codeOf(slice.keys, code), isLate),
              slice.totals,
              TotalsTable.slot(code, false));
        }
      }
    }
  }
}
