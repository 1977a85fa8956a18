package dev.latecomer.report;

import dev.latecomer.config.Columns;
import dev.latecomer.problem.Words;
import dev.latecomer.row.Cell;
import dev.latecomer.row.Difference;
import dev.latecomer.row.KeptEvent;
import dev.latecomer.story.Step;
import dev.latecomer.story.Story;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;

/** The largest of the records that are waiting to change a report's rows. */
final class PendingRecords {
  private static final int SHOWN = 4;

  /**
   * What a retry or an amendment would do depends on the others, so they may only have an effect
   * together.
   */
  private record Waiting(Cell row, Step step, Difference effect, boolean isItsOwn) {}

  private final Columns columns;
  private final List<Waiting> largest = new ArrayList<>();
  private long count;

  PendingRecords(Columns columns) {
    this.columns = columns;
  }

  /** A pending amendment by a lookup stands for the record that it amends. */
  void add(Cell shown, String key, Story.Change row) {
    Set<KeptEvent.Place> amended =
        row.steps().stream()
            .filter(step -> step.isPending() && step.record().amendment() > 0)
            .map(step -> step.record().originPlace())
            .collect(Collectors.toSet());
    List<Step> steps =
        row.steps().stream()
            .filter(step -> step.isPending() && !amended.contains(step.record().place()))
            .toList();
    long matched = steps.stream().filter(step -> !step.isUnmatched()).count();
    for (Step step : steps) {
      if (step.isUnmatched()) {
        add(new Waiting(shown, step, Difference.none(columns), false));
      } else if (!columns.keepsIds()) {
        boolean comesIn = !step.record().withdraws() && step.record().key().equals(key);
        add(new Waiting(shown, step, (comesIn ? step.counted() : step).change(columns), true));
      } else if (row.pending().changesAnything()) {
        add(new Waiting(shown, step, row.pending(), matched == 1));
      }
    }
  }

  private void add(Waiting one) {
    count++;
    largest.add(one);
    largest.sort(
        Comparator.comparing((Waiting other) -> Amounts.lead(other.effect).abs()).reversed());
    if (largest.size() > SHOWN) {
      largest.remove(SHOWN);
    }
  }

  /** A line for each of the largest, and one for the others. */
  List<List<String>> lines(Difference total, Function<Cell, String> names, Amounts amounts) {
    List<List<String>> lines = new ArrayList<>();
    Difference rest = total;
    for (Waiting one : largest) {
      KeptEvent record = one.step.record();
      rest = rest.minus(one.effect);
      lines.add(
          List.of(
              names.apply(one.row),
              Typeset.record(record),
              one.step.kind().replace('_', ' ') + ", pending" + Typeset.lookup(record),
              one.isItsOwn ? amounts.signed(one.effect) : ""));
    }
    if (count > SHOWN) {
      lines.add(
          List.of(
              "and " + Words.number(count - SHOWN) + " more",
              "",
              "see latecomer audit --pending",
              largest.stream().allMatch(Waiting::isItsOwn) ? amounts.signed(rest) : ""));
    }
    return lines;
  }
}
