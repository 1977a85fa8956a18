package dev.latecomer.report;

import static java.util.Objects.requireNonNull;

import dev.latecomer.config.Columns;
import dev.latecomer.html.Table;
import dev.latecomer.problem.Words;
import dev.latecomer.row.Cause;
import dev.latecomer.row.Cell;
import dev.latecomer.row.Difference;
import dev.latecomer.store.JobFolder;
import dev.latecomer.story.Step;
import dev.latecomer.story.StepCauses;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** The rows that have moved most, each with the records that moved it most. */
final class LargestMoves {
  private static final int MOVES = 5;
  private static final int LINES_OF_A_MOVE = 4;

  private static final class Move {
    final Cell row;
    final List<Step> steps = new ArrayList<>();
    Difference size;
    long records;

    Move(Cell row, Difference size) {
      this.row = row;
      this.size = size;
    }
  }

  private final JobFolder folder;
  private final Request request;
  private final Columns columns;
  private final Map<Cell, Move> moves = new LinkedHashMap<>();
  private long lastStart;

  LargestMoves(JobFolder folder, Request request) {
    this.folder = folder;
    this.request = request;
    this.columns = folder.job().columns();
  }

  /** It holds the moved rows of one window, and so needs them in order. */
  void add(Cell row, Difference part) {
    if (row.start() != lastStart) {
      keepLargest();
      lastStart = row.start();
    }
    Move move = moves.computeIfAbsent(row, first -> new Move(row, Difference.none(columns)));
    move.size = move.size.plus(part);
  }

  private void keepLargest() {
    List<Move> largest =
        moves.values().stream()
            .filter(move -> Amounts.lead(move.size).signum() != 0)
            .sorted(Comparator.comparing((Move move) -> Amounts.lead(move.size).abs()).reversed())
            .limit(MOVES)
            .toList();
    moves.clear();
    largest.forEach(move -> moves.put(move.row, move));
  }

  /** Looks their records up. The lines under each row add up to its move. */
  Table table(Baseline baseline, Function<Cell, String> names, Amounts amounts) throws IOException {
    keepLargest();
    List<List<String>> lines = new ArrayList<>();
    if (!moves.isEmpty()) {
      long from = moves.keySet().stream().mapToLong(Cell::start).min().orElseThrow();
      long to = moves.keySet().stream().mapToLong(Cell::end).max().orElseThrow();
      baseline.steps(
          request.rows().between(from, to),
          row -> moves.containsKey(request.shown(row)),
          this::addStep);
      StepCauses causes = new StepCauses(folder);
      for (Move move : moves.values()) {
        lines.add(List.of(names.apply(move.row), amounts.signed(move.size)));
        addRecords(move, causes, amounts, lines);
      }
    }
    return new Table(
        "The largest moves, and their records",
        List.of("record", "cause", "took effect", amounts.unit()),
        lines);
  }

  private void addStep(Cell row, Step step) {
    Move move = requireNonNull(moves.get(request.shown(row)));
    move.records++;
    move.steps.add(step);
    move.steps.sort(
        Comparator.comparing((Step one) -> Amounts.lead(one.change(columns)).abs()).reversed());
    if (move.steps.size() > LINES_OF_A_MOVE) {
      move.steps.remove(LINES_OF_A_MOVE);
    }
  }

  private void addRecords(Move move, StepCauses causes, Amounts amounts, List<List<String>> lines) {
    Difference rest = move.size;
    List<Step> shown =
        move.records > LINES_OF_A_MOVE ? move.steps.subList(0, LINES_OF_A_MOVE - 1) : move.steps;
    for (Step step : shown) {
      rest = rest.minus(step.change(columns));
      Cause cause = causes.of(step);
      lines.add(
          List.of(
              Typeset.record(step.record()),
              cause + (cause == Cause.LOOKUP ? Typeset.lookup(step.record()) : ""),
              new Typeset(folder.zone()).moment(requireNonNull(step.at())),
              amounts.signed(step.change(columns))));
    }
    long others = move.records - shown.size();
    if (others > 0 || Amounts.lead(rest).signum() != 0) {
      lines.add(
          List.of(
              others > 0
                  ? "and " + Words.count(others, "more record")
                  : "records that are not listed",
              "see latecomer explain",
              "",
              amounts.signed(rest)));
    }
  }
}
