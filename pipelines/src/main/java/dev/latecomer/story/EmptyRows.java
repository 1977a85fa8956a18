package dev.latecomer.story;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import dev.latecomer.aggregate.Timing;
import dev.latecomer.config.JobSpec;
import dev.latecomer.measure.Totals;
import dev.latecomer.row.Cell;
import dev.latecomer.row.LaneStatus;
import dev.latecomer.row.ResultRow;
import dev.latecomer.storage.Storage;
import dev.latecomer.store.JobFolder;
import dev.latecomer.store.result.Results;
import dev.latecomer.store.result.RollUp;
import dev.latecomer.store.signed.Signed;
import dev.latecomer.store.snapshot.Snapshot;
import dev.latecomer.time.TimeRules;
import java.io.IOException;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.commons.io.function.Uncheck;
import org.jspecify.annotations.Nullable;

/** Makes the rows of windows that have none, now or as of some time. */
public final class EmptyRows {

  private final JobFolder folder;
  private final JobSpec job;
  private final @Nullable Instant asOf;
  private final boolean areSigned;
  private final @Nullable RollUp rollUp;
  private final Map<String, Long> closed = new HashMap<>();
  private @Nullable Map<Cell, Totals> saved;
  private @Nullable Multiset<Cell> pending;
  private boolean isSavedCurrent;
  private @Nullable ResultRow unknown;

  /** It reads nothing yet. */
  public EmptyRows(
      JobFolder folder, @Nullable Instant asOf, boolean areSigned, @Nullable RollUp rollUp) {
    this.folder = folder;
    this.job = folder.job();
    this.asOf = asOf;
    this.areSigned = areSigned;
    this.rollUp = rollUp;
  }

  /** The time by which a scope's windows end if they had closed, or are signed. */
  public long closedThrough(String scope) {
    return closed.computeIfAbsent(scope, first -> Uncheck.get(() -> findClosed(scope)));
  }

  private long findClosed(String scope) throws IOException {
    if (areSigned) {
      return new Signed(folder).last().orElseThrow().through().toEpochMilli();
    }
    long complete = requireNonNull(folder.statuses().get(scope)).completeThrough();
    if (asOf == null) {
      return complete;
    }
    Closings closings = new Closings(folder, folder.statuses());
    long low = TimeRules.START_OF_TIME;
    for (long high = complete; low < high; ) {
      long middle = low + (high - low + 1) / 2;
      if (closings.hadReached(scope, middle, asOf.toEpochMilli())) {
        low = middle;
      } else {
        high = middle - 1;
      }
    }
    return low;
  }

  /** A window that has not closed has what the job has saved of it. */
  public Results.Answer answerFor(Cell cell) throws IOException {
    boolean isOpen = cell.end() > closedThrough(cell.source());
    Totals none = new Totals(job.columns().aggregates());
    long finalAt = job.finalAt(cell.source(), cell.end());
    boolean isFinal = asOf == null && !areSigned && finalAt <= closedThrough(cell.source());
    ResultRow row =
        new ResultRow(
            cell.source(),
            cell.key(),
            cell.start(),
            cell.end(),
            isOpen ? saved().getOrDefault(cell, none) : none,
            0,
            isOpen ? Timing.EARLY : Timing.ON_TIME,
            isFinal,
            finalAt,
            0,
            isFinal ? none : null,
            null);
    unknown = isOpen && !isSavedCurrent ? row : null;
    return new Results.Answer(row, pending().count(cell));
  }

  /** False for the row that it has just made, if the folder does not say what its window held. */
  @SuppressWarnings("ReferenceEquality")
  public boolean isKnown(ResultRow row) {
    return row != unknown;
  }

  private Cell rolled(Cell cell) {
    return rollUp == null ? cell : rollUp.cellOf(cell);
  }

  private Multiset<Cell> pending() throws IOException {
    if (pending == null) {
      Multiset<Cell> cells = HashMultiset.create();
      if (asOf == null && !areSigned) {
        new Results(folder).pending(cell -> cells.add(rolled(cell)));
      }
      pending = cells;
    }
    return pending;
  }

  private Map<Cell, Totals> saved() throws IOException {
    if (saved == null) {
      Map<Cell, Totals> rows = new HashMap<>();
      Snapshot snapshot = folder.snapshot();
      isSavedCurrent =
          asOf == null
              && snapshot.number() > 0
              && snapshot.recordsRead()
                  == folder.lanes().stream().mapToLong(LaneStatus::read).sum();
      for (Snapshot.Scope scope :
          isSavedCurrent ? snapshot.scopes().values() : List.<Snapshot.Scope>of()) {
        for (Snapshot.Part part : scope.open()) {
          part.read(
              Storage.at(folder.dataRoot()),
              job.columns(),
              open -> {
                ResultRow row = open.provisional(job, scope.completeThrough());
                if (open.end() > scope.completeThrough()) {
                  rows.merge(rolled(row.cell()), row.totals().copy(), Totals::merge);
                }
              });
        }
      }
      saved = rows;
    }
    return saved;
  }
}
