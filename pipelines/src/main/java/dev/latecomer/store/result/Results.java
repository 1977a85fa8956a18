package dev.latecomer.store.result;

import com.google.common.primitives.Longs;
import dev.latecomer.config.JobSpec;
import dev.latecomer.row.Cell;
import dev.latecomer.row.CellColumns;
import dev.latecomer.row.Reason;
import dev.latecomer.row.ResultMapping;
import dev.latecomer.row.ResultRow;
import dev.latecomer.sort.SortKey;
import dev.latecomer.sort.SpillSorter;
import dev.latecomer.store.JobFolder;
import dev.latecomer.store.Visitor;
import dev.latecomer.store.audit.Audit;
import dev.latecomer.store.audit.BriefAuditRecord;
import dev.latecomer.store.event.PendingAmendments;
import dev.latecomer.store.files.DataFile;
import dev.latecomer.store.files.FileKind;
import dev.latecomer.table.PackedRow;
import dev.latecomer.table.Row;
import dev.latecomer.time.TimeRules;
import java.io.IOException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Reads result rows: by window and then key, or for sessions by key and then window. */
public final class Results {
  private static final int MOST_CELLS = 50_000;

  /**
   * If a source lost records before they were read again, a final row can have the lower revision.
   */
  private static final long FINAL_FIRST = 1L << 62;

  /**
   * The answer for a key and window, and how many too-late records have yet to come into it or to
   * take one out of it.
   */
  public record Answer(ResultRow row, long pendingCount) {}

  private final JobFolder folder;
  private final ResultMapping mapping;
  private final CellColumns place;
  private final boolean sessions;
  private final RowChoice choice;
  private final @Nullable Predicate<Cell> only;

  public Results(JobFolder folder) {
    this(folder, RowChoice.ALL);
  }

  /** The choice holds for {@link #history}, {@link #current} and {@link #newest}. */
  public Results(JobFolder folder, RowChoice choice) {
    this(folder, choice, null);
  }

  /** Of the chosen rows it takes only some, and spends little on the others. */
  public Results(JobFolder folder, RowChoice choice, @Nullable Predicate<Cell> only) {
    this.only = only;
    this.choice = choice;
    this.folder = folder;
    this.mapping = new ResultMapping(folder.job().columns());
    this.place = mapping.cell();
    this.sessions = folder.job().policy().isSessions();
  }

  /** Visits every revision once. */
  public void history(Visitor<ResultRow> visitor) throws IOException {
    try (SpillSorter sorter = new SpillSorter()) {
      readChosen(row -> sorter.add(keyOf(row).add(mapping.revision(row)), packed(row)));
      sorter.firstOfEach(packed -> visitor.visit(mapping.unpack(packed)));
    }
  }

  /** Visits the current answers, and returns how many pending events belong to no row. */
  public long current(Visitor<Answer> visitor) throws IOException {
    try (SpillSorter rows = new SpillSorter();
        SpillSorter events = new SpillSorter()) {
      readChosen(row -> addByRevision(row, rows));
      long[] unmatched = {0};
      Map<Cell, long[]> cells = new HashMap<>();
      pending(
          cell -> {
            unmatched[0] += choice.takesStart(cell.start()) ? 1 : 0;
            cells.computeIfAbsent(cell, first -> new long[1])[0]++;
            if (cells.size() == MOST_CELLS) {
              drain(cells, events);
            }
          });
      drain(cells, events);
      PendingEvents pending = new PendingEvents(events);
      winners(
          rows,
          row -> {
            if (!isWithdrawn(row)) {
              long count = pending.takeFor(row);
              unmatched[0] -= count;
              visitor.visit(new Answer(row, count));
            }
          });
      return Math.max(0, unmatched[0]);
    }
  }

  /** Visits a chosen cell once for each record that has yet to come into it or to leave it. */
  public void pending(Visitor<Cell> visitor) throws IOException {
    JobSpec job = folder.job();
    Audit.readBriefly(
        folder.only(this::mayBearOnChosen),
        entry -> {
          BriefAuditRecord record = entry.record();
          if (entry.resolution() == null
              && (record.reason() == Reason.TOO_LATE || record.reason() == Reason.UNMATCHED)
              && (sessions ? choice.takesKey(record.key()) : choice.takes(record))) {
            visitor.visit(new Cell(job.scopeOf(record.source()), record.key(), record.window()));
          }
        });
    for (Cell row : PendingAmendments.rows(folder)) {
      if (choice.takesStart(row.start()) && choice.takesKey(row.key())) {
        visitor.visit(row);
      }
    }
  }

  /** Visits the current rows, without looking at the audit. */
  public void newest(Visitor<ResultRow> visitor) throws IOException {
    newestOrWithdrawn(
        row -> {
          if (!isWithdrawn(row)) {
            visitor.visit(row);
          }
        });
  }

  /** The same, and the rows that are left with a count of 0. */
  public void newestOrWithdrawn(Visitor<ResultRow> visitor) throws IOException {
    try (SpillSorter rows = new SpillSorter()) {
      readChosen(row -> addByRevision(row, rows));
      winners(rows, visitor);
    }
  }

  /** The {@link #newest} rows of a folder, for any choice. */
  public static RollUp.RowSource newestOf(JobFolder folder) {
    return (choice, visitor) -> new Results(folder, choice).newest(visitor);
  }

  /** No event is left in it, or its bounds are no longer a session. */
  private static boolean isWithdrawn(ResultRow row) {
    return row.totals().count() == 0;
  }

  /** Visits the current final rows, among those whose key and window the filter takes. */
  public void finalRows(Predicate<Cell> isWanted, Visitor<ResultRow> visitor) throws IOException {
    try (SpillSorter rows = new SpillSorter()) {

      for (FileKind kind : List.of(FileKind.FINAL, FileKind.RESTATED)) {
        folder.read(
            kind,
            mapping.schema(),
            row -> {
              if (isWanted.test(cellOf(row))) {
                addByRevision(row, rows);
              }
            });
      }
      winners(rows, visitor);
    }
  }

  /** Visits the newest rows that reconciling wrote. */
  public void restatedRows(Visitor<ResultRow> visitor) throws IOException {
    try (SpillSorter rows = new SpillSorter()) {
      folder.read(FileKind.RESTATED, mapping.schema(), row -> addByRevision(row, rows));
      winners(rows, visitor);
    }
  }

  /** Moves counts of too-late events to the sorter. */
  private void drain(Map<Cell, long[]> cells, SpillSorter events) throws IOException {
    for (Map.Entry<Cell, long[]> entry : cells.entrySet()) {
      Cell cell = entry.getKey();
      events.add(
          keyOf(cell.source(), cell.key(), cell.start(), cell.end()),
          Longs.toByteArray(entry.getValue()[0]));
    }
    cells.clear();
  }

  private void readChosen(Visitor<Row> visitor) throws IOException {
    for (FileKind kind : List.of(FileKind.RESTATED, FileKind.FINAL, FileKind.PROVISIONAL)) {
      folder
          .only(choice::mayBeIn)
          .read(
              kind,
              mapping.schema(),
              row -> {
                if (choice.takesStart(place.start(row))
                    && choice.takesKey(place.key(row))
                    && (only == null || only.test(cellOf(row)))) {
                  visitor.visit(row);
                }
              });
    }
  }

  /** A too-late event can touch a session from just before its start, or at any time after it. */
  private boolean mayBearOnChosen(DataFile audit) {
    return sessions
        ? folder.job().policy().sessionEnd(Math.min(audit.windows().last(), TimeRules.END_OF_TIME))
            > choice.from()
        : choice.mayBeIn(audit);
  }

  private void addByRevision(Row row, SpillSorter rows) throws IOException {
    rows.add(
        keyOf(row).addDescending(mapping.revision(row) + (mapping.isFinal(row) ? FINAL_FIRST : 0)),
        packed(row));
  }

  private Cell cellOf(Row row) throws IOException {
    return new Cell(place.source(row), place.key(row), place.start(row), place.end(row));
  }

  private byte[] packed(Row row) throws IOException {
    return PackedRow.pack(row, mapping.schema().columns());
  }

  private SortKey keyOf(Row row) throws IOException {
    return keyOf(place.source(row), place.key(row), place.start(row), place.end(row));
  }

  /** Of the rows of a key and window, the highest revision comes first. */
  private void winners(SpillSorter rows, Visitor<ResultRow> visitor) throws IOException {
    rows.firstOfEach(1, packed -> visitor.visit(mapping.unpack(packed)));
  }

  private SortKey keyOf(String source, String key, long start, long end) {
    return orderOf(new Cell(source, key, start, end), sessions);
  }

  /** The order in which rows are printed. */
  public static SortKey orderOf(Cell row, boolean areSessions) {
    return areSessions
        ? new SortKey().add(row.source()).add(row.key()).add(row.start()).addDescending(row.end())
        : new SortKey().add(row.start()).add(row.end()).add(row.source()).add(row.key());
  }

  /** Walks the sorted too-late events alongside the rows. */
  private final class PendingEvents {
    private final SpillSorter events;
    private SpillSorter.@Nullable Item next;

    PendingEvents(SpillSorter events) throws IOException {
      this.events = events;
      this.next = events.next();
    }

    /** A session is given the events that touch it and no earlier session. */
    long takeFor(ResultRow row) throws IOException {
      byte[] last =
          keyOf(
                  row.source(),
                  row.key(),
                  sessions ? row.end() - 1 : row.start(),
                  sessions ? row.start() : row.end())
              .bytes();
      int named = sessions ? last.length - 2 * Long.BYTES : last.length;
      long count = 0;
      for (; next != null && Arrays.compareUnsigned(next.key, last) <= 0; next = events.next()) {
        boolean isSameKey =
            next.key.length == last.length && Arrays.equals(next.key, 0, named, last, 0, named);
        boolean endsAfterStart =
            isSameKey
                && Arrays.compareUnsigned(
                        next.key,
                        last.length - Long.BYTES,
                        last.length,
                        last,
                        last.length - Long.BYTES,
                        last.length)
                    < 0;
        count += (sessions ? endsAfterStart : isSameKey) ? Longs.fromByteArray(next.value) : 0;
      }
      return count;
    }
  }
}
