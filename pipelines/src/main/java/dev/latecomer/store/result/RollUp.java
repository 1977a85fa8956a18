package dev.latecomer.store.result;

import static java.util.Objects.requireNonNull;

import dev.latecomer.columnar.ByteReader;
import dev.latecomer.columnar.ByteWriter;
import dev.latecomer.columnar.Keys;
import dev.latecomer.config.Columns;
import dev.latecomer.config.JobSpec;
import dev.latecomer.config.RollUpSpec;
import dev.latecomer.measure.Measure;
import dev.latecomer.measure.Totals;
import dev.latecomer.problem.UserError;
import dev.latecomer.row.Cell;
import dev.latecomer.row.ResultRow;
import dev.latecomer.row.Span;
import dev.latecomer.sort.SortKey;
import dev.latecomer.sort.SpillSorter;
import dev.latecomer.store.JobFolder;
import dev.latecomer.store.Status;
import dev.latecomer.store.Visitor;
import dev.latecomer.window.WindowAssigner;
import java.io.IOException;
import java.time.Instant;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.apache.beam.sdk.transforms.windowing.IntervalWindow;
import org.jspecify.annotations.Nullable;

/**
 * Merges the current rows into coarser windows or fewer keys. It prints nothing unless all of it
 * can be right.
 */
public final class RollUp {
  private static final byte ROW = 0;
  private static final byte PENDING = 1;

  /** Gives the rows to be merged. */
  public interface RowSource {
    void read(RowChoice choice, Visitor<ResultRow> visitor) throws IOException;
  }

  private final JobFolder folder;
  private final JobSpec job;
  private final RollUpSpec spec;
  private final @Nullable WindowAssigner coarser;
  private final List<String> by;

  /** One as users write it. With no window, rows keep their own, and with no fields, their keys. */
  public static RollUp of(JobFolder folder, @Nullable String window, @Nullable String by) {
    return new RollUp(folder, RollUpSpec.of(folder.job().columns(), window, by));
  }

  /** Throws {@link UserError} if the job's rows cannot be merged so. */
  public RollUp(JobFolder folder, RollUpSpec spec) {
    this.folder = folder;
    this.job = folder.job();
    this.spec = spec;
    this.coarser =
        spec.windows(
            job.policy(),
            folder.manifest().options(),
            folder.zone(),
            folder.manifest().createdAt());
    this.by = spec.by();
  }

  public RollUpSpec spec() {
    return spec;
  }

  /** The windows of its rows that hold a time. */
  List<IntervalWindow> windowsAt(long time) {
    return (coarser == null ? job.policy().newAssigner() : coarser).windowsOf("", time);
  }

  /** Merges some of the current rows, each with all the others of its own merged row. */
  void readCurrent(RowSource rows, Visitor<ResultRow> visitor) throws IOException {
    try (SpillSorter sorter = new SpillSorter()) {
      rows.read(RowChoice.ALL, row -> addRow(row, sorter));
      merge(sorter, folder.statuses(), answer -> visitor.visit(answer.row()));
    }
  }

  /** The row that one of the job's is merged into. */
  public Cell cellOf(Cell part) {
    return new Cell(part.source(), keyOf(part.key()), Span.of(windowOf(part.start(), part.end())));
  }

  /** The job's rows that make up the chosen ones. */
  public RowChoice partsOf(RowChoice choice) {
    return choice.between(boundaryFrom(choice.from()), boundaryFrom(choice.to()));
  }

  /**
   * Visits each row that a later commit has written a part of, with what it was at this one. A row
   * whose parts are all taken back has a count of 0, and its revision counts theirs too.
   */
  public void since(int commit, RowChoice choice, ChangedRows.ChangeVisitor visitor)
      throws IOException {
    Totals none = new Totals(job.columns().aggregates());
    Map<Cell, Totals> before = new HashMap<>();
    new Results(folder.since(commit), partsOf(choice))
        .newestOrWithdrawn(row -> before.put(cellOf(row.cell()), none));
    if (before.isEmpty()) {
      return;
    }
    LongSummaryStatistics starts =
        before.keySet().stream().mapToLong(Cell::start).summaryStatistics();
    RowChoice parts = partsOf(choice.between(starts.getMin(), starts.getMax() + 1));
    Function<JobFolder, Results> touched =
        at -> new Results(at, parts, part -> before.containsKey(cellOf(part)));
    read(
        choice,
        (all, rows) -> touched.apply(folder.through(commit)).newest(rows),
        answer -> before.put(answer.row().cell(), answer.row().totals()));
    try (SpillSorter sorter = new SpillSorter()) {
      touched.apply(folder).newestOrWithdrawn(row -> addRow(row, sorter));
      merge(
          sorter,
          folder.statuses(),
          answer -> visitor.visit(requireNonNull(before.get(answer.row().cell())), answer.row()));
    }
  }

  /** Those of a roll-up's rows or, with none, of the job's own. */
  public static Columns columnsOf(@Nullable RollUp rollUp, JobFolder folder) {
    return rollUp == null ? folder.job().columns() : rollUp.columns();
  }

  /** The columns of the rows that it gives. */
  public Columns columns() {
    return spec.columns(job.columns());
  }

  /**
   * The choice's times are of the coarser windows, so that none is cut short. Returns how many
   * pending events belong to no row.
   */
  public long read(RowChoice choice, Visitor<Results.Answer> visitor) throws IOException {
    return read(choice, (parts, rows) -> new Results(folder, parts).newest(rows), true, visitor);
  }

  /**
   * The same for other rows than the current ones. Nothing is pending for them, and none is final.
   */
  public void read(RowChoice choice, RowSource rows, Visitor<Results.Answer> visitor)
      throws IOException {
    read(choice, rows, false, visitor);
  }

  private long read(
      RowChoice choice, RowSource rows, boolean isCurrent, Visitor<Results.Answer> visitor)
      throws IOException {
    // The markers are read first: all that they vouch for is then sure to be found.
    Map<String, Status> statuses = folder.statuses();
    RowChoice parts = partsOf(choice);
    try (SpillSorter sorter = new SpillSorter()) {
      rows.read(parts, row -> addRow(row, sorter));
      if (isCurrent) {
        new Results(folder, parts)
            .pending(
                cell ->
                    sorter.add(
                        keyOf(cell.source(), cell.key(), windowOf(cell.start(), cell.end())),
                        new byte[] {PENDING}));
      }
      return merge(
          sorter,
          statuses,
          isCurrent
              ? visitor
              : answer -> visitor.visit(new Results.Answer(answer.row().asProvisional(), 0)));
    }
  }

  private long boundaryFrom(long time) {
    if (coarser == null || time == RowChoice.ALL.from() || time == RowChoice.ALL.to()) {
      return time;
    }
    return coarser.windowsOf("", time - 1).get(0).end().getMillis();
  }

  /** Throws {@link UserError} unless a row's totals can be added to others. */
  public Totals mergeable(Totals totals, Cell row) {
    if (!totals.canBeMerged()) {
      throw new UserError(
          "the row at "
              + Instant.ofEpochMilli(row.start())
              + " is not final, and only a final row keeps what "
              + job.columns().aggregates().stream()
                  .filter(measure -> measure.aggregator().hasState())
                  .map(Measure::column)
                  .collect(Collectors.joining(", "))
              + " would need; add --to="
              + Instant.ofEpochMilli(cellOf(row).start())
              + ", or wait");
    }
    return totals;
  }

  private void addRow(ResultRow row, SpillSorter sorter) throws IOException {
    IntervalWindow window = windowOf(row.start(), row.end());
    mergeable(row.totals(), row.cell());
    ByteWriter out = new ByteWriter();
    out.put(ROW);
    new RolledRow(row, keyOf(row.key()), window).write(out);
    sorter.add(keyOf(row.source(), row.key(), window), out.toByteArray());
  }

  private long merge(
      SpillSorter sorter, Map<String, Status> statuses, Visitor<Results.Answer> visitor)
      throws IOException {
    long unmatched = 0;
    for (SpillSorter.Item item = sorter.next(); item != null; ) {
      byte[] group = item.key;
      RolledRow rolled = null;
      long pending = 0;
      for (; item != null && Arrays.equals(item.key, group); item = sorter.next()) {
        ByteReader in = new ByteReader(item.value);
        if (in.get() == PENDING) {
          pending++;
        } else {
          RolledRow part = RolledRow.read(job.columns().aggregates(), in);
          rolled = rolled == null ? part : rolled.with(part);
        }
      }
      if (rolled == null) {
        unmatched += pending;
      } else {
        visitor.visit(
            new Results.Answer(
                rolled.toRow(
                    job.policy(), requireNonNull(statuses.get(rolled.source())).completeThrough()),
                pending));
      }
    }
    return unmatched;
  }

  /** The window that one of the job's is merged into. */
  public Span windowOf(Span part) {
    return Span.of(windowOf(part.start(), part.end()));
  }

  private IntervalWindow windowOf(long start, long end) {
    return coarser == null
        ? new Span(start, end).toWindow()
        : RollUpSpec.holding(coarser, start, end);
  }

  /** The key that one of the job's is merged into. */
  public String keyOf(String key) {
    List<String> fields = job.columns().keyFields();
    List<String> parts = Keys.split(key, fields.size());
    return Keys.join(by.stream().map(field -> parts.get(fields.indexOf(field))).toList());
  }

  private SortKey keyOf(String scope, String key, IntervalWindow window) {
    return new SortKey()
        .add(window.start().getMillis())
        .add(window.end().getMillis())
        .add(scope)
        .add(keyOf(key));
  }
}
