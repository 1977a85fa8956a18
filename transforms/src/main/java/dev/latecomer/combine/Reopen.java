package dev.latecomer.combine;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.latecomer.columnar.Dictionary;
import dev.latecomer.columnar.EventBlock;
import dev.latecomer.columnar.Original;
import dev.latecomer.columnar.Rows;
import dev.latecomer.columnar.Selection;
import dev.latecomer.columnar.StampedBlock;
import dev.latecomer.columnar.Verdicts;
import dev.latecomer.measure.CountedIds;
import dev.latecomer.measure.Measure;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.transforms.windowing.IntervalWindow;
import org.apache.beam.sdk.values.KV;
import org.joda.time.Instant;

/**
 * Turns {@link Carried} totals into what the steps that hold them take, at any number of shards.
 */
final class Reopen {
  private Reopen() {}

  /** Makes a table for each shard and window. */
  static final class TablesFn
      extends DoFn<ResultBlock, KV<String, KV<IntervalWindow, TotalsTable>>> {
    private static final long serialVersionUID = 1L;
    private final List<Measure> measures;
    private final int shards;

    TablesFn(List<Measure> measures, int shards) {
      this.measures = measures;
      this.shards = shards;
    }

    @ProcessElement
    public void reopen(
        @Element ResultBlock rows,
        OutputReceiver<KV<String, KV<IntervalWindow, TotalsTable>>> out) {
      byShardAndWindow(rows, shards)
          .forEach(
              (group, own) -> {
                TotalsTable table = new TotalsTable(measures);
                own.forEach(row -> table.add(rows, row));
                out.output(KV.of(group.getKey(), KV.of(group.getValue(), table)));
              });
    }
  }

  /** Makes a table of sessions for each shard. */
  static final class SessionsFn extends DoFn<ResultBlock, KV<String, SessionTable>> {
    private static final long serialVersionUID = 1L;
    private final List<Measure> measures;
    private final int shards;

    SessionsFn(List<Measure> measures, int shards) {
      this.measures = measures;
      this.shards = shards;
    }

    @ProcessElement
    public void reopen(@Element ResultBlock rows, OutputReceiver<KV<String, SessionTable>> out) {
      Map<String, SessionTable> tables = new HashMap<>();
      byShardAndWindow(rows, shards)
          .forEach(
              (group, own) -> {
                SessionTable table =
                    tables.computeIfAbsent(group.getKey(), first -> new SessionTable(measures));
                own.forEach(row -> table.add(rows, row));
              });
      tables.forEach((shard, table) -> out.output(KV.of(shard, table)));
    }
  }

  /**
   * Gives the counted ids the form of duplicates, which {@link SettleIdsFn} only remembers. Each
   * has its digest for a time.
   */
  static final class IdsFn extends DoFn<ResultBlock, KV<KV<String, IntervalWindow>, Selection>> {
    private static final long serialVersionUID = 1L;
    private final int shards;

    IdsFn(int shards) {
      this.shards = shards;
    }

    @ProcessElement
    public void reopen(
        @Element ResultBlock rows, OutputReceiver<KV<KV<String, IntervalWindow>, Selection>> out) {
      byShardAndWindow(rows, shards)
          .forEach(
              (group, own) -> {
                EventBlock ids = idsOf(rows, own);
                if (ids.size() > 0) {
                  out.output(
                      KV.of(
                          group,
                          new Selection(
                              Verdicts.inOne(Verdicts.Kind.DUPLICATE, group.getValue()),
                              new StampedBlock(ids, 0, 0),
                              Rows.upTo(ids.size()))));
                }
              });
    }

    private static EventBlock idsOf(ResultBlock rows, List<Integer> own) {
      List<CountedIds> ids = own.stream().map(row -> rows.totals(row).ids()).toList();
      EventBlock events = new EventBlock(ids.stream().mapToInt(CountedIds::size).sum(), 0);
      Original none = new Original();
      for (int i = 0; i < ids.size(); i++) {
        int key = codeOf(events.keys(), rows, own.get(i));
        for (int id = 0; id < ids.get(i).size(); id++) {
          byte[] utf8 = ids.get(i).names().get(id).getBytes(UTF_8);
          events.setId(events.size(), utf8, 0, utf8.length);
          events.addEvent(none, ids.get(i).digest(id), EventBlock.NO_ARRIVAL, key);
        }
      }
      return events;
    }
  }

  /** The code of a row's key. */
  static int codeOf(Dictionary keys, ResultBlock rows, int row) {
    return keys.codeOf(rows.keys().bytes(), rows.keys().start(row), rows.keys().end(row));
  }

  private static Map<KV<String, IntervalWindow>, List<Integer>> byShardAndWindow(
      ResultBlock rows, int shards) {
    Dictionary keys = new Dictionary();
    return IntStream.range(0, rows.size())
        .boxed()
        .collect(
            Collectors.groupingBy(
                row ->
                    KV.of(
                        Integer.toString(keys.shardOf(codeOf(keys, rows, row), shards)),
                        new IntervalWindow(
                            Instant.ofEpochMilli(rows.start(row)),
                            Instant.ofEpochMilli(rows.end(row))))));
  }
}
