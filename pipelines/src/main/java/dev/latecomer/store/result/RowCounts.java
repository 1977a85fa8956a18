package dev.latecomer.store.result;

import dev.latecomer.columnar.ByteReader;
import dev.latecomer.columnar.ByteWriter;
import dev.latecomer.row.JsonMembers;
import dev.latecomer.store.JobFolder;
import dev.latecomer.store.Visitor;
import dev.latecomer.store.files.FileKind;
import dev.latecomer.store.files.Lines;
import dev.latecomer.store.sort.Distinct;
import dev.latecomer.store.sort.SpillSorter;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;

/** What the ledger needs of a final row. */
public record RowCounts(String source, long start, long end, long count, long lateCount) {
  private static final int SOURCE = 0;
  private static final int KEY = 1;
  private static final int START = 2;
  private static final int END = 3;
  private static final int COUNT = 4;
  private static final int LATE_COUNT = 5;

  /**
   * Visits the job's own final rows once each and in no order, whatever reconciling has done since.
   */
  public static void read(JobFolder folder, Visitor<RowCounts> visitor) throws IOException {
    read(folder, Distinct.DEFAULT_BUDGET, visitor);
  }

  /** Rows beyond what fits in the budget are sorted to find their repeats. */
  public static void read(JobFolder folder, long budget, Visitor<RowCounts> visitor)
      throws IOException {
    JsonMembers row =
        new JsonMembers(List.of("source", "key", "windowStart", "windowEnd", "count", "lateCount"));
    Distinct distinct = new Distinct(1, budget);
    ByteWriter name = new ByteWriter();
    try (SpillSorter rest = new SpillSorter()) {
      Lines.read(
          folder.storage(),
          FileKind.FINAL,
          line -> {
            row.scanThrough(line, LATE_COUNT);
            if (!row.has(KEY) || !row.has(START) || !row.has(END) || !row.has(COUNT)) {
              row.scan(line);
            }
            RowCounts counts =
                new RowCounts(
                    row.has(SOURCE) ? row.text(SOURCE) : "",
                    row.time(START),
                    row.time(END),
                    row.number(COUNT),
                    row.number(LATE_COUNT));
            name.clear();
            name.writeText(counts.source);
            name.writeLong(counts.start);
            name.writeLong(counts.end - counts.start);
            row.copy(KEY, name);
            Distinct.Sighting sighting = distinct.add(name, 0);
            if (sighting == Distinct.Sighting.FIRST) {
              visitor.visit(counts);
            } else if (sighting == Distinct.Sighting.UNKNOWN) {
              rest.add(
                  name.toByteArray(),
                  ByteBuffer.allocate(2 * Long.BYTES)
                      .putLong(counts.count)
                      .putLong(counts.lateCount)
                      .array());
            }
          });
      byte[] last = null;
      for (SpillSorter.Item item = rest.next(); item != null; item = rest.next()) {
        if (!Arrays.equals(item.key, last)) {
          visitor.visit(decode(new ByteReader(item.key), ByteBuffer.wrap(item.value)));
        }
        last = item.key;
      }
    }
  }

  private static RowCounts decode(ByteReader name, ByteBuffer counts) {
    String source = name.readText();
    long start = name.readLong();
    return new RowCounts(
        source, start, start + name.readLong(), counts.getLong(), counts.getLong());
  }
}
