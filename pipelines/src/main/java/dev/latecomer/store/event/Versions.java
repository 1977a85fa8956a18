package dev.latecomer.store.event;

import com.google.common.collect.Range;
import com.google.common.collect.RangeSet;
import com.google.common.collect.TreeRangeSet;
import dev.latecomer.columnar.ByteWriter;
import dev.latecomer.row.EventColumns;
import dev.latecomer.row.KeptEvent;
import dev.latecomer.row.RecordColumns;
import dev.latecomer.row.Superseded;
import dev.latecomer.store.JobFolder;
import dev.latecomer.store.Visitor;
import dev.latecomer.store.files.FileKind;
import dev.latecomer.store.sort.Distinct;
import dev.latecomer.table.Mapping;
import dev.latecomer.table.Row;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.LongStream;

/**
 * Reads what a job whose records can be amended keeps of each: its id, version, key and values, and
 * whether it was superseded.
 */
public final class Versions {
  private final JobFolder folder;
  private final RecordColumns columns;

  public Versions(JobFolder folder) {
    this.folder = folder;

    this.columns = new RecordColumns(folder.job());
  }

  /** Visits each chosen record once, in no order. */
  public void read(KeptEvent.Choice choice, KeptEvent.Visitor visitor) throws IOException {
    EventColumns event = columns.event;
    Map<Long, RangeSet<Long>> seen = new HashMap<>();
    RangeSet<Long> repeated = TreeRangeSet.create();
    folder.read(
        FileKind.VERSIONS,
        columns.schema,
        row -> {
          long sequence = row.whole(event.sequence);
          if (row.has(columns.sequenceEnd)) {
            RangeSet<Long> lane = laneOf(row, seen);
            repeated.clear();
            repeated.addAll(lane.subRangeSet(stretchOf(row)));
            lane.add(stretchOf(row));
          } else if (!repeated.contains(sequence)
              && choice.takes(
                  sequence, row.whole(event.time), event.key(row), row.textOrEmpty(event.id))) {
            visitor.visit(event.read(row), (int) row.whole(columns.missed, 0));
          }
        });
  }

  /** By each lane's rank, the places of the records that are here. */
  public Map<Long, RangeSet<Long>> ranges() throws IOException {
    Map<Long, RangeSet<Long>> stored = new HashMap<>();
    folder.read(
        FileKind.VERSIONS,
        columns.schema,
        row -> {
          if (row.has(columns.sequenceEnd)) {
            laneOf(row, stored).add(stretchOf(row));
          }
          row.skipThoseWithout(columns.sequenceEnd);
        });
    return stored;
  }

  /** Visits once each, and in no order, those that the job itself superseded. */
  public void supersededByJob(Visitor<Superseded> visitor) throws IOException {

    Mapping<Superseded> mapping = Superseded.mapping(folder.job());
    ByteWriter name = new ByteWriter();
    try (Distinct distinct =
        new Distinct(1, columns.schema.columns(), Distinct.DEFAULT_BUDGET / 4)) {
      folder.read(
          FileKind.SUPERSEDED,
          columns.schema,
          row -> {
            Superseded note = mapping.read(row);
            name.clear();
            LongStream.of(note.record().laneRank(), note.record().sequence(), note.window().start())
                .forEach(name::writeLong);
            if (note.reconciledAt() == null && distinct.isFirst(name, 0, row)) {
              visitor.visit(note);
            }
          });
      distinct.visitRest(columns.schema, row -> visitor.visit(mapping.read(row)));
    }
  }

  /** The same, and then those that reconciling took out. */
  public void superseded(Visitor<Superseded> visitor) throws IOException {
    supersededByJob(visitor);
    folder.read(
        FileKind.SUPERSEDED,
        Superseded.mapping(folder.job()),
        note -> {
          if (note.reconciledAt() != null) {
            visitor.visit(note);
          }
        });
  }

  private RangeSet<Long> laneOf(Row row, Map<Long, RangeSet<Long>> lanes) throws IOException {
    return lanes.computeIfAbsent(columns.event.laneRank(row), first -> TreeRangeSet.create());
  }

  private Range<Long> stretchOf(Row row) throws IOException {
    return Range.closedOpen(row.whole(columns.sequenceStart), row.whole(columns.sequenceEnd));
  }
}
