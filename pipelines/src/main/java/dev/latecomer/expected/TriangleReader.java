package dev.latecomer.expected;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Iterables;
import dev.latecomer.config.Counting;
import dev.latecomer.config.JobSpec;
import dev.latecomer.problem.UserError;
import dev.latecomer.row.Cell;
import dev.latecomer.row.Difference;
import dev.latecomer.row.KeptEvent;
import dev.latecomer.row.Reason;
import dev.latecomer.row.Resolution;
import dev.latecomer.row.Span;
import dev.latecomer.row.Superseded;
import dev.latecomer.store.JobFolder;
import dev.latecomer.store.audit.Audit;
import dev.latecomer.store.event.LateRecords;
import dev.latecomer.store.event.Versions;
import dev.latecomer.store.result.RollUp;
import dev.latecomer.store.result.RowChoice;
import dev.latecomer.story.Closings;
import dev.latecomer.time.TimeRules;
import dev.latecomer.window.WindowAssigner;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.beam.sdk.transforms.windowing.IntervalWindow;
import org.apache.beam.sdk.transforms.windowing.SlidingWindows;

/** Reads from a folder how its windows had filled up by some time, and nothing from after that. */
final class TriangleReader {

  private static final int MOST_WINDOWS = 800;
  private static final long MOST_NUMBERS = Runtime.getRuntime().maxMemory() / 4 / Double.BYTES;
  private static final int NUMBERS_OF_A_MOVE = 20;

  private record Counted(long laneRank, long sequence, long windowStart) {}

  /** Newest first. */
  final List<Span> windows = new ArrayList<>();

  final Map<String, Triangle> byScope = new TreeMap<>();

  /** By the rows that they belong to, too-late records that have come and are not counted. */
  final Map<Cell, Difference> waiting = new HashMap<>();

  /** The most places that each sum has had. */
  final int[] places;

  private final JobFolder folder;
  private final JobSpec job;
  private final long now;
  private final UnaryOperator<String> keyOf;
  private final Map<Long, Integer> byEnd = new HashMap<>();
  private long numbers;

  /** {@code keyOf} gives the key that one of the job's is rolled up into. */
  TriangleReader(JobFolder folder, long now, RollUp.RowSource rows, UnaryOperator<String> keyOf)
      throws IOException {
    this.folder = folder;
    this.job = folder.job();
    this.now = now;
    this.places = new int[job.columns().sums().size()];
    this.keyOf = keyOf;
    findWindows();
    RowChoice choice =
        RowChoice.ALL.between(Iterables.getLast(windows).start(), windows.get(0).start() + 1);
    findClosings();
    rows.read(choice, row -> add(row.cell(), Difference.of(row.totals(), job.columns())));
    JobFolder files = folder.only(choice::mayBeIn);
    readLate(files, choice);
    if (job.counting().amends()) {
      new Versions(files).superseded(this::takeOut);
    }
    readTooLate(files);
  }

  /** The numbers of windows after which a day or a week repeats. */
  List<Integer> periods() {
    long step =
        Math.round(
            (windows.get(0).end() - Iterables.getLast(windows).end())
                / (windows.size() - 1.0)
                / 1000);
    return Stream.concat(
            Stream.of(1),
            Stream.of(Duration.ofDays(1), Duration.ofDays(7))
                .map(length -> length.toSeconds() / (double) Math.max(1, step))
                .filter(
                    count ->
                        count > 1.5
                            && count <= MOST_WINDOWS
                            && Math.abs(count - Math.rint(count)) < 0.01)
                .map(count -> (int) Math.rint(count)))
        .toList();
  }

  /** The number of the last window that ends by a time, or -1 if that is after the present. */
  int ageOf(long end) {
    return end > windows.get(0).end() ? -1 : byEnd.getOrDefault(end, MOST_WINDOWS);
  }

  /** A date's last millisecond ends its day. */
  private void findWindows() {
    WindowAssigner assigner = job.policy().newAssigner();
    // The first window to hold a time is the one that ends next after it.
    for (long time = now + 1; windows.size() < MOST_WINDOWS; ) {
      IntervalWindow next = assigner.windowsOf("", time).get(0);
      long step =
          job.policy().windowFn() instanceof SlidingWindows sliding
              ? sliding.getPeriod().getMillis()
              : next.end().getMillis() - next.start().getMillis();
      time = next.end().getMillis() - step - 1;
      windows.add(Span.of(assigner.windowsOf("", time).get(0)));
      byEnd.put(Iterables.getLast(windows).end(), windows.size() - 1);
    }
  }

  /**
   * Windows that closed together with the first are a backlog, and say nothing of how they filled.
   */
  private void findClosings() throws IOException {
    Closings closings = new Closings(folder, folder.statuses());
    long cutShortAfter = folder.cutShortAfter();
    for (String scope : job.scopes()) {
      long[] times =
          windows.stream()
              .mapToLong(
                  window ->
                      window.end() > cutShortAfter
                          ? TimeRules.END_OF_TIME
                          : closings.reached(scope, window.end()).orElse(TimeRules.START_OF_TIME))
              .toArray();
      int count = times.length;
      while (count > 0 && times[count - 1] <= times[times.length - 1]) {
        count--;
      }
      int[] ages =
          IntStream.range(0, count)
              .map(window -> times[window] > now ? Triangle.OPEN : ageAt(times[window], window))
              .toArray();
      byScope.put(scope, new Triangle(1 + job.columns().sums().size(), ages));
    }
  }

  /** That of a window at the first moment which is not before a time. */
  private int ageAt(long time, int window) {
    long offset = now - windows.get(0).end();
    int low = 0;
    for (int high = window; low < high; ) {
      int middle = (low + high + 1) >>> 1;
      if (windows.get(middle).end() + offset >= time) {
        low = middle;
      } else {
        high = middle - 1;
      }
    }
    return window - low;
  }

  private void add(Cell cell, Difference amount) {
    Triangle triangle = requireNonNull(byScope.get(cell.source()));
    int window = ageOf(cell.end());
    if (window >= 0 && triangle.isClosed(window, window)) {
      Arrays.setAll(places, i -> Math.max(places[i], amount.sums().get(i).scale()));
      int keys = triangle.byKey.size();
      triangle.add(keyOf.apply(cell.key()), window, amountsOf(amount));
      take((triangle.byKey.size() - keys) * (long) triangle.windows() * triangle.figures);
    }
  }

  private void move(KeptEvent record, Span span, long clock, int sign) {
    Cell cell = record.cellIn(job, span);
    Triangle triangle = requireNonNull(byScope.get(cell.source()));
    int window = ageOf(cell.end());
    if (clock <= now && window >= 0 && triangle.isClosed(window, window) && !record.withdraws()) {
      Difference amount = Difference.of(record, job.columns());
      triangle.addMove(
          keyOf.apply(cell.key()),
          new Triangle.Move(
              window, ageAt(clock, window), amountsOf(sign > 0 ? amount : amount.negated())));
      take(NUMBERS_OF_A_MOVE);
    }
  }

  /** They need no order, and the heap has a move for each anyway. */
  private void readLate(JobFolder files, RowChoice choice) throws IOException {
    Set<Counted> seen = new HashSet<>();
    LateRecords.scanAll(
        files,
        choice,
        late -> {
          KeptEvent record = late.record();
          if (record.clock() <= now
              && seen.add(
                  new Counted(record.laneRank(), record.sequence(), late.window().start()))) {
            move(record, late.window(), record.clock(), 1);
          }
        });
  }

  private void takeOut(Superseded note) {
    KeptEvent by = note.by();
    if (by != null
        && note.wasCounted()
        && (note.reconciledAt() != null || by.stamp() >= note.window().end())) {
      move(
          note.record(),
          note.window(),
          note.reconciledAt() == null ? by.clock() : note.reconciledAt().toEpochMilli(),
          -1);
    }
  }

  /**
   * Where every record counts, one that is too late does so from its arrival. With ids, only a
   * reconcile tells whether it does.
   */
  private void readTooLate(JobFolder files) throws IOException {
    Set<String> byArrival = new HashSet<>();
    if (job.counting() == Counting.EVERY_RECORD) {
      Audit.read(
          files,
          record -> record.reason() == Reason.TOO_LATE,
          entry -> {
            if (entry.record().arrivedAt() != null && entry.record().key() != null) {
              byArrival.add(entry.record().id());
              addTooLate(entry);
            }
          });
    }
    Audit.resolutions(
        files,
        one -> {
          if (one.event() != null
              && one.outcome() == Resolution.Outcome.COUNTED
              && !byArrival.contains(one.id())) {
            move(KeptEvent.of(one, job), one.window(), one.at().toEpochMilli(), 1);
          }
        });
  }

  private void addTooLate(Audit.Entry entry) {
    long arrival = requireNonNull(entry.record().arrivedAt()).toEpochMilli();
    Resolution resolution =
        entry.resolution() == null || entry.resolution().at().toEpochMilli() > now
            ? null
            : entry.resolution();
    if (arrival > now
        || (resolution != null && resolution.outcome() != Resolution.Outcome.COUNTED)) {
      return;
    }
    Resolution counted = Audit.counting(job.columns(), entry.record(), Instant.EPOCH);
    KeptEvent record = KeptEvent.of(counted, job);
    if (resolution == null) {
      Cell cell = record.cellIn(job, counted.window());
      add(cell, Difference.of(record, job.columns()));
      waiting.merge(cell, Difference.of(record, job.columns()), Difference::plus);
    }
    move(record, counted.window(), arrival, 1);
  }

  private static double[] amountsOf(Difference amount) {
    double[] amounts = new double[1 + amount.sums().size()];
    Arrays.setAll(amounts, i -> i == 0 ? amount.count() : amount.sums().get(i - 1).doubleValue());
    return amounts;
  }

  private void take(long more) {
    numbers += more;
    if (numbers > MOST_NUMBERS) {
      throw new UserError(
          "the job's keys and late records are too many to learn from in this heap; merge keys with"
              + " --by, or raise -Xmx in JAVA_OPTS");
    }
  }
}
