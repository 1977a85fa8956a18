package dev.latecomer.store.result;

import dev.latecomer.problem.Words;
import java.util.stream.Stream;
import java.util.HashMap;
import dev.latecomer.row.Cell;
import dev.latecomer.measure.Totals;
import java.util.function.Function;
import dev.latecomer.config.JobOption;
import dev.latecomer.config.Durations;
import java.time.Duration;
import dev.latecomer.config.WindowOptions;

import static java.util.Objects.requireNonNull;

import dev.latecomer.columnar.ByteReader;
import dev.latecomer.columnar.ByteWriter;
import dev.latecomer.columnar.Keys;
import dev.latecomer.config.Columns;
import dev.latecomer.config.JobSpec;
import dev.latecomer.measure.Measure;
import dev.latecomer.problem.UserError;
import dev.latecomer.row.ResultRow;
import dev.latecomer.row.Span;
import dev.latecomer.sort.SortKey;
import dev.latecomer.sort.SpillSorter;
import dev.latecomer.store.JobFolder;
import dev.latecomer.store.Status;
import dev.latecomer.store.Visitor;
import dev.latecomer.time.TimeRules;
import dev.latecomer.window.WindowAssigner;
import dev.latecomer.window.WindowPolicy;
import java.io.IOException;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.beam.sdk.transforms.windowing.IntervalWindow;
import org.apache.beam.sdk.transforms.windowing.SlidingWindows;
import org.apache.beam.sdk.transforms.windowing.WindowFn;
import org.jspecify.annotations.Nullable;

/**
 * Merges the current rows into coarser windows or fewer keys. It prints nothing unless all of it
 * can be right.
 */
public final class RollUp {
  /** Enough windows to meet every length of month, and both changes of the clock. */
  private static final int TRIED_WINDOWS = 800;

  private static final byte ROW = 0;
  private static final byte PENDING = 1;

  /** Gives the rows to be merged. */
  public interface RowSource {
    void read(RowChoice choice, Visitor<ResultRow> visitor) throws IOException;
  }

  private final JobFolder folder;
  private final JobSpec job;
  private final WindowAssigner own;
  private final @Nullable WindowAssigner coarser;
  private final List<String> by;

  /**
   * One as users write it. With no window, rows keep their own, and with no fields, their keys.
   * Coarser windows have the job's offset, so that a month is made of its business days.
   */
  public static RollUp of(JobFolder folder, @Nullable String window, @Nullable String by) {
    List<String> fields = folder.job().columns().keyFields();
    List<String> kept = by == null ? fields : by.isBlank() ? List.of() : Stream.of(by.split(",", -1)).map(String::strip).distinct().toList();
    kept.forEach(name -> folder.job().columns().indexOfKey("--by", name));
    try {
      Duration offset = Durations.parse(folder.manifest().options().get(JobOption.WINDOW_OFFSET).orElse("0"));
      return new RollUp(folder, window == null ? null : WindowOptions.tumbling(window, offset, folder.zone()), kept);
    } catch (IllegalArgumentException e) {
      throw new UserError("--window=" + Words.harmless(window + ": " + e.getMessage()), e);
    }
  }

  /**
   * With no windows, rows keep their own. Throws {@link UserError} if the job's rows cannot be
   * merged so.
   */
  private RollUp(JobFolder folder, @Nullable WindowFn<?, IntervalWindow> windows, List<String> by) {
    this.folder = folder;
    this.job = folder.job();
    this.own = job.policy().newAssigner();
    this.coarser =
        windows == null
            ? null
            : WindowPolicy.of(windows, job.policy().allowedLateness()).newAssigner();
    this.by = by;
    if (job.policy().isSessions()) {
      throw new UserError(
          "sessions cannot be rolled up: each key has its own, and one can cross any boundary; run"
              + " a job with --window");
    }
    if (coarser != null
        && job.policy().windowFn() instanceof SlidingWindows sliding
        && !sliding.getSize().equals(sliding.getPeriod())) {
      throw new UserError(
          "this job's windows overlap, so --window would count an event more than once; use --by"
              + " alone, or run a job with no --slide");
    }
    long time = folder.manifest().createdAt().toEpochMilli();
    for (int i = 0; coarser != null && i < TRIED_WINDOWS && time < TimeRules.END_OF_TIME / 2; i++) {
      IntervalWindow window = own.windowsOf("", time).get(0);
      time = windowOf(window.start().getMillis(), window.end().getMillis()).end().getMillis();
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
  public void since(int commit, RowChoice choice, ChangedRows.ChangeVisitor visitor) throws IOException {
    Totals none = new Totals(job.columns().aggregates());
    Map<Cell, Totals> before = new HashMap<>();
    new Results(folder.since(commit), partsOf(choice)).newestOrWithdrawn(row -> before.put(cellOf(row.cell()), none));
    if (before.isEmpty()) {
      return;
    }
    LongSummaryStatistics starts = before.keySet().stream().mapToLong(Cell::start).summaryStatistics();
    RowChoice parts = partsOf(choice.between(starts.getMin(), starts.getMax() + 1));
    Function<JobFolder, Results> touched = at -> new Results(at, parts, part -> before.containsKey(cellOf(part)));
    read(
        choice,
        (all, rows) -> touched.apply(folder.through(commit)).newest(rows),
        answer -> before.put(answer.row().cell(), answer.row().totals()));
    try (SpillSorter sorter = new SpillSorter()) {
      touched.apply(folder).newestOrWithdrawn(row -> addRow(row, sorter));
      merge(sorter, folder.statuses(), answer -> visitor.visit(requireNonNull(before.get(answer.row().cell())), answer.row()));
    }
  }

  /** The columns of the rows that it gives. */
  public Columns columns() {
    return new Columns(by, job.columns().aggregates(), false);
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
    RowChoice parts = partsOf(choice); try (SpillSorter sorter = new SpillSorter()) {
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
              + Instant.ofEpochMilli(cellOf(row).start()) + ", or wait"); } return totals; }

 private void addRow(ResultRow row, SpillSorter sorter) throws IOException {
    IntervalWindow window = windowOf(row.start(), row.end()); mergeable(row.totals(), row.cell());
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

  /** Likewise its window. */
public Span windowOf(Span part) { return Span.of(windowOf(part.start(), part.end())); }

private IntervalWindow windowOf(long start, long end) {
    if (coarser == null) {
      return new Span(start, end).toWindow();
    }
    IntervalWindow window = coarser.windowsOf("", start).get(0);
    if (end > window.end().getMillis()) {
      throw new UserError(
          "the job's windows do not fit into those of --window: one from "
              + Instant.ofEpochMilli(start)
              + " to "
              + Instant.ofEpochMilli(end)
              + " would be split at "
              + Instant.ofEpochMilli(window.end().getMillis())
              + "; give a size that holds them whole, or run a job with that window");
    }
    return window;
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
