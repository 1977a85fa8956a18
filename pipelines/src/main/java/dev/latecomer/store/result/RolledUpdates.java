package dev.latecomer.store.result;

import dev.latecomer.config.JobSpec;
import dev.latecomer.config.RollUpSpec;
import dev.latecomer.measure.Measure;
import dev.latecomer.measure.Totals;
import dev.latecomer.row.Cell;
import dev.latecomer.row.ResultRow;
import dev.latecomer.store.JobFolder;
import dev.latecomer.store.Status;
import dev.latecomer.time.TimeRules;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;

/**
 * Finds what a copy of a roll-up needs to go from one commit to the folder's last. That is each row
 * with a part that was written since, and each whose window has closed or become final since.
 */
public final class RolledUpdates {
  /** Takes what has become of each row. */
  public interface UpdateVisitor {
    /** {@code isWhole} is false if only the aggregates that need no accumulator are known. */
    void put(ResultRow row, boolean isWhole) throws IOException;

    void takeBack(Cell row) throws IOException;
  }

  private final JobFolder folder;
  private final JobSpec job;
  private final RollUp rollUp;

  public RolledUpdates(JobFolder folder, RollUpSpec spec) {
    this.folder = folder;
    this.job = folder.job();
    this.rollUp = new RollUp(folder, spec);
  }

  public void since(int commit, UpdateVisitor visitor) throws IOException {
    Map<String, Status> before = commit == 0 ? Map.of() : markersAt(commit);
    if (commit == 0 || haveSettingsChanged(before)) {
      read(new Results(folder), visitor);
      return;
    }
    Set<Cell> written = new HashSet<>();
    new Results(folder.since(commit))
        .newestOrWithdrawn(part -> written.add(rollUp.cellOf(part.cell())));
    List<RowChoice> spans = new ArrayList<>();
    written.stream()
        .map(Cell::window)
        .distinct()
        .forEach(window -> spans.add(RowChoice.ALL.between(window.start(), window.end())));
    Map<String, Status> now = folder.statuses();
    long lateness = job.policy().finalAfter().getMillis();
    for (String scope : job.scopes()) {
      long was = marker(before, scope);
      long is = marker(now, scope);
      if (was < is) {
        endingWithin(was, is).ifPresent(spans::add);
        endingWithin(
                TimeRules.plus(was, -lateness - 1),
                is == TimeRules.END_OF_TIME ? is : TimeRules.plus(is, -lateness))
            .ifPresent(spans::add);
      }
    }
    if (spans.isEmpty()) {
      return;
    }
    RowChoice parts =
        RowChoice.ALL.between(
            spans.stream().mapToLong(RowChoice::from).min().orElseThrow(),
            spans.stream().mapToLong(RowChoice::to).max().orElseThrow());
    Predicate<Cell> isDue =
        part -> {
          Cell row = rollUp.cellOf(part);
          long was = marker(before, row.source());
          long is = marker(now, row.source());
          long finalAt = TimeRules.expiry(row.end(), lateness);
          return written.contains(row)
              || (was < row.end() && row.end() <= is)
              || (was < finalAt && finalAt <= is);
        };
    read(new Results(folder, parts, isDue), visitor);
  }

  private void read(Results parts, UpdateVisitor visitor) throws IOException {
    Set<Cell> emptied = new LinkedHashSet<>();
    Set<Cell> partial = new HashSet<>();
    rollUp.readCurrent(
        (all, rows) ->
            parts.newestOrWithdrawn(
                part -> {
                  if (part.totals().count() == 0) {
                    emptied.add(rollUp.cellOf(part.cell()));
                  } else if (part.totals().canBeMerged()) {
                    rows.visit(part);
                  } else {
                    partial.add(rollUp.cellOf(part.cell()));
                    rows.visit(part.with(withoutAccumulators(part.totals())));
                  }
                }),
        row -> {
          emptied.remove(row.cell());
          visitor.put(row, !partial.contains(row.cell()));
        });
    for (Cell row : emptied) {
      visitor.takeBack(row);
    }
  }

  /** A provisional row has none if it was stored before the job had a roll-up. */
  private Totals withoutAccumulators(Totals printed) {
    List<Measure> measures = job.columns().aggregates();
    Totals plain = new Totals(measures);
    plain.restoreCount(printed.count());
    for (int i = 0; i < measures.size(); i++) {
      Object value = printed.printed(i);
      if (value != null && !measures.get(i).aggregator().hasState()) {
        plain.restore(i, value, List.of());
      }
    }
    return plain;
  }

  /** A span with all the parts of the rows whose windows end after one time and by another. */
  private Optional<RowChoice> endingWithin(long after, long through) {
    if (after < TimeRules.START_OF_TIME / 2 || after > TimeRules.END_OF_TIME / 2) {
      return Optional.of(RowChoice.ALL.between(RowChoice.ALL.from(), through));
    }
    return rollUp.windowsAt(after).stream()
        .filter(window -> window.end().getMillis() <= through)
        .map(window -> window.start().getMillis())
        .min(Long::compare)
        .map(start -> RowChoice.ALL.between(start, through));
  }

  /** A change of lateness moves the time at which every row is final. */
  private boolean haveSettingsChanged(Map<String, Status> before) {
    JobSpec.Earlier earlier = job.earlier();
    return earlier != null
        && earlier.watermarks().entrySet().stream()
            .anyMatch(at -> at.getValue() >= marker(before, at.getKey()));
  }

  /** Most commits name every marker, which spares reading the whole history. */
  private Map<String, Status> markersAt(int commit) throws IOException {
    Map<String, Status> markers = new HashMap<>();
    folder.since(commit - 1).through(commit).history(one -> markers.putAll(one.statuses()));
    return markers.keySet().containsAll(job.scopes()) ? markers : folder.at(commit).statuses();
  }

  private static long marker(Map<String, Status> markers, String scope) {
    return markers.getOrDefault(scope, Status.NOT_STARTED).completeThrough();
  }
}
