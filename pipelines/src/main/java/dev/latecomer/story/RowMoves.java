package dev.latecomer.story;

import dev.latecomer.measure.Totals;
import dev.latecomer.row.Cell;
import dev.latecomer.row.Difference;
import dev.latecomer.store.JobFolder;
import dev.latecomer.store.Visitor;
import dev.latecomer.store.result.Causes;
import dev.latecomer.store.result.ChangedRows;
import dev.latecomer.store.result.Moves;
import dev.latecomer.store.result.RollUp;
import dev.latecomer.store.result.RowChoice;
import java.io.IOException;
import java.util.Comparator;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Finds the rows, or the rows of a roll-up, that have moved since a time or a commit. */
public record RowMoves(JobFolder folder, RowChoice choice, @Nullable RollUp rollUp) {

  /** A row beside what it was. Since a commit, nothing is said to be pending. */
  public record Move(
      Cell cell,
      Totals before,
      Totals now,
      Causes causes,
      Difference pending,
      Causes pendingCauses) {

    private boolean isReal() {
      return !before.printsAs(now) || pending.changesAnything();
    }

    /** It adds to its own totals and causes. */
    private Move with(Move other) {
      causes.addAll(other.causes);
      pendingCauses.addAll(other.pendingCauses);
      return new Move(
          cell,
          before.merge(other.before),
          now.merge(other.now),
          causes,
          pending.plus(other.pending),
          pendingCauses);
    }
  }

  public void sinceCommit(int commit, Visitor<Move> visitor) throws IOException {
    Moves moves =
        rollUp == null
            ? Moves.since(commit, folder, choice)
            : Moves.since(commit, folder, rollUp.partsOf(choice)).rolledUp(rollUp);
    Difference none = Difference.none(folder.job().columns());
    ChangedRows.ChangeVisitor changed =
        (before, now) ->
            visitIfReal(
                new Move(
                    now.cell(), before, now.totals(), moves.of(now.cell()), none, new Causes()),
                visitor);
    if (rollUp == null) {
      ChangedRows.since(commit, folder, choice, changed);
    } else {
      rollUp.since(commit, choice, changed);
    }
  }

  /** A roll-up holds the rows of one window in memory. */
  public void since(Hindsight hindsight, Visitor<Move> visitor) throws IOException {
    SortedMap<Cell, Move> window =
        new TreeMap<>(
            Comparator.comparingLong(Cell::start)
                .thenComparing(Cell::source)
                .thenComparing(Cell::key));
    hindsight.changes(
        rollUp == null ? choice : rollUp.partsOf(choice),
        (story, change) -> {
          Cell own = story.cellOf(change);
          if (rollUp == null) {
            visitIfReal(
                new Move(
                    own,
                    change.before(),
                    change.now(),
                    change.causes(),
                    change.pending(),
                    change.pendingCauses()),
                visitor);
            return;
          }
          Cell cell = rollUp.cellOf(own);
          if (!window.isEmpty() && window.firstKey().start() != cell.start()) {
            drain(window, visitor);
          }
          Totals before = rollUp.mergeable(change.before(), own).copy();
          Totals now = rollUp.mergeable(change.now(), own).copy();
          window.merge(
              cell,
              new Move(
                  cell, before, now, change.causes(), change.pending(), change.pendingCauses()),
              Move::with);
        });
    drain(window, visitor);
  }

  private static void drain(Map<Cell, Move> window, Visitor<Move> visitor) throws IOException {
    for (Move move : window.values()) {
      visitIfReal(move, visitor);
    }
    window.clear();
  }

  private static void visitIfReal(Move move, Visitor<Move> visitor) throws IOException {
    if (move.isReal()) {
      visitor.visit(move);
    }
  }
}
