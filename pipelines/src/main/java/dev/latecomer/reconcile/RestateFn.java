package dev.latecomer.reconcile;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import dev.latecomer.aggregate.Result;
import dev.latecomer.aggregate.Timing;
import dev.latecomer.config.JobSpec;
import dev.latecomer.measure.Totals;
import dev.latecomer.problem.UserError;
import dev.latecomer.problem.Words;
import dev.latecomer.row.Cell;
import dev.latecomer.row.ResultMapping;
import dev.latecomer.row.ResultRow;
import dev.latecomer.store.files.FileKind;
import dev.latecomer.store.files.InProgressFile;
import dev.latecomer.store.transaction.Transaction;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.values.KV;

/**
 * Works out the new rows of one group, and writes them.
 *
 * <p>An old session's previous and on-time values go to the first new session that overlaps it.
 */
public final class RestateFn extends DoFn<KV<String, Iterable<List<Piece>>>, Void> {
  private static final long serialVersionUID = 1;

  private final JobSpec job;
  private final Transaction transaction;
  private final boolean isFromVersions;
  private final Instant now;

  public RestateFn(JobSpec job, Transaction transaction, boolean isFromVersions, Instant now) {
    this.job = job;
    this.transaction = transaction;
    this.isFromVersions = isFromVersions;
    this.now = now;
  }

  @ProcessElement
  public void restate(@Element KV<String, Iterable<List<Piece>>> group) throws IOException {
    List<Piece> pieces = new ArrayList<>();
    group.getValue().forEach(pieces::addAll);
    write(group.getKey(), restate(pieces));
  }

  /** The rows that change when these events are added to the stored ones. */
  public List<ResultRow> fold(Collection<ResultRow> stored, Map<Cell, Totals> added)
      throws IOException {
    List<Piece> all = new ArrayList<>();
    Pieces pieces = new Pieces(job, all::addAll);
    for (ResultRow row : stored) {
      pieces.addStored(row, false);
      pieces.addKept(row);
    }
    pieces.flush();
    added.forEach((cell, totals) -> all.add(new Piece(cell, totals, null)));
    return restate(all);
  }

  private List<ResultRow> restate(List<Piece> pieces) {
    pieces.sort(
        Comparator.comparing((Piece piece) -> piece.cell.key())
            .thenComparingLong(piece -> piece.cell.start()));
    List<ResultRow> rows = new ArrayList<>();
    for (List<Piece> together : overlapping(pieces)) {
      restate(together, rows);
    }
    return rows;
  }

  private void write(String group, List<ResultRow> rows) throws IOException {
    if (rows.isEmpty()) {
      return;
    }
    ResultMapping mapping = new ResultMapping(job.columns());
    try (InProgressFile file = new InProgressFile(transaction.storage())) {
      for (ResultRow row : rows) {
        file.cover(row.start());
        file.cover(job.policy().lastLookUp(row.start(), row.end()));
        file.add(mapping, row);
      }
      transaction.add(file, FileKind.RESTATED, group);
    }
  }

  /** A group has one window, or else sessions, so pieces of a key that overlap belong together. */
  private static List<List<Piece>> overlapping(List<Piece> sorted) {
    List<List<Piece>> runs = new ArrayList<>();
    Cell reach = null;
    for (Piece piece : sorted) {
      if (reach == null
          || !reach.key().equals(piece.cell.key())
          || piece.cell.start() >= reach.end()) {
        runs.add(new ArrayList<>());
        reach = piece.cell;
      }
      reach = piece.cell.end() > reach.end() ? piece.cell : reach;
      runs.get(runs.size() - 1).add(piece);
    }
    return runs;
  }

  /** Puts each row that is new or has changed, and takes back each whose bounds are gone. */
  private void restate(List<Piece> pieces, List<ResultRow> out) {
    List<Piece> stored = pieces.stream().filter(piece -> piece.stored != null).toList();
    requireToAccountFor(stored, pieces);
    List<Piece> events =
        pieces.stream().filter(piece -> piece.stored == null && piece.totals.count() > 0).toList();
    List<Piece> rows = overlapping(events).stream().map(this::merged).toList();
    long revision = 1 + stored.stream().mapToLong(old -> storedOf(old).revision()).max().orElse(-1);
    ListMultimap<Cell, Piece> inherited = ArrayListMultimap.create();
    for (Piece old : stored) {
      boolean isTakenBack = old.totals.count() == 0;
      Optional<Cell> heir =
          rows.stream()
              .map(row -> row.cell)
              .filter(
                  cell ->
                      isTakenBack
                          ? cell.equals(old.cell)
                          : cell.window().overlaps(old.cell.window()))
              .findFirst();
      heir.ifPresent(cell -> inherited.put(cell, old));
      if (!isTakenBack && !heir.equals(Optional.of(old.cell))) {
        Totals onTime = heir.isPresent() ? none() : storedOf(old).onTime();
        out.add(restated(new Piece(old.cell, none(), null), old.totals, onTime, revision));
      }
    }
    for (Piece row : rows) {
      Totals previous = none();
      Totals onTime = none();
      boolean isSame = false;
      for (Piece old : inherited.get(row.cell)) {
        previous.merge(old.totals);
        onTime.merge(storedOf(old).onTime());
        isSame |= old.cell.equals(row.cell) && old.totals.printsAs(row.totals);
      }
      if (!isSame) {
        out.add(restated(row, previous, onTime, revision));
      }
    }
  }

  private Piece merged(List<Piece> parts) {
    Cell first = parts.get(0).cell;
    long end = parts.stream().mapToLong(part -> part.cell.end()).max().orElseThrow();
    Piece all = new Piece(new Cell(first.source(), first.key(), first.start(), end), none(), null);
    for (Piece part : parts) {
      all.totals.merge(part.totals);
      all.lateCount += part.lateCount;
    }
    return all;
  }

  private ResultRow restated(Piece row, Totals previous, Totals onTime, long leastRevision) {
    return new ResultRow(
        row.cell.source(),
        row.cell.key(),
        row.cell.start(),
        row.cell.end(),
        row.totals,
        row.lateCount,
        Timing.RECONCILED,
        true,
        job.finalAt(row.cell.source(), row.cell.end()),
        Math.max(Result.revisionOf(row.totals.count(), Timing.RECONCILED, true), leastRevision),
        onTime,
        new ResultRow.Restatement(previous, now));
  }

  /** The source may have more than the stored rows, which is how lost rows are put back. */
  private void requireToAccountFor(List<Piece> stored, List<Piece> pieces) {
    long counted = stored.stream().mapToLong(old -> old.totals.count()).sum();
    long found = pieces.stream().mapToLong(piece -> piece.countBefore).sum();
    if (found == counted
        || (stored.isEmpty() && !job.policy().isSessions())
        || (found > counted && !isFromVersions)
        || stored.stream().anyMatch(old -> storedOf(old).isCorrected())) {
      return;
    }
    Cell cell = pieces.get(0).cell;
    Instant start = Instant.ofEpochMilli(cell.start());
    throw new UserError(
        isFromVersions
            ? "the row of "
                + Words.harmless(job.columns().nameOf(cell.key()))
                + " at "
                + start
                + " counts "
                + Words.count(counted, "record")
                + ", and the folder's versions give "
                + Words.number(found)
                + ". Nothing was changed; see latecomer verify"
            : "the source now has "
                + Words.count(found, "event")
                + " for key "
                + Words.quote(cell.key())
                + " at "
                + start
                + ", where "
                + Words.number(counted)
                + " were counted. Nothing was changed; --strategy=fold needs no input");
  }

  private static Piece.Stored storedOf(Piece row) {
    return requireNonNull(row.stored);
  }

  private Totals none() {
    return new Totals(job.columns().aggregates());
  }
}
