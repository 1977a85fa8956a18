package dev.latecomer.story;

import dev.latecomer.config.Columns;
import dev.latecomer.row.Cause;
import dev.latecomer.row.Cell;
import dev.latecomer.row.Difference;
import dev.latecomer.row.KeptEvent;
import dev.latecomer.row.Reason;
import dev.latecomer.store.JobFolder;
import dev.latecomer.store.Replacements;
import dev.latecomer.store.event.Versions;
import java.io.IOException;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;

/** Gives steps the causes that adjustments have. */
public final class StepCauses {
  /** The kinds of record that only a person can let in. */
  private static final Set<String> MANUAL =
      Set.of(Reason.FUTURE.toString(), Reason.UNREADABLE.toString(), Reason.DUPLICATE.toString());

  private final Columns columns;
  private final Replacements replacements;

  /** Of the versions that may have left another row, which the story of their own does not show. */
  private final Map<KeptEvent.Place, Cause> moved = new HashMap<>();

  public StepCauses(JobFolder folder) throws IOException {
    columns = folder.job().columns();
    replacements = new Replacements(folder);
    new Versions(folder)
        .superseded(
            note -> {
              KeptEvent old = note.record();
              KeptEvent by = note.by();
              if (by != null
                  && note.wasCounted()
                  && !old.withdraws()
                  && (!by.key().equals(old.key()) || by.time() != old.time())) {
                moved.put(by.place(), Cause.ofReplacing(old, by));
              }
            });
  }

  public Cause of(Step step) {
    if (MANUAL.contains(step.kind())) {
      return Cause.MANUAL;
    }
    return step.replaces().isEmpty()
        ? moved.getOrDefault(step.record().place(), Cause.ofAdding(step.record()))
        : Cause.ofReplacing(step.replaces().get(0), step.record());
  }

  /**
   * The parts of a row's move since a time, which add up to it. What no step accounts for goes to
   * the likeliest cause.
   */
  public Map<Cause, Difference> split(Cell cell, Story.Change row, long since) {
    Map<Cause, Difference> parts = new EnumMap<>(Cause.class);
    row.steps().stream()
        .filter(step -> step.isAfter(since))
        .filter(step -> step.changesRow() || (step.isReconciled() && of(step) == Cause.MANUAL))
        .forEach(step -> parts.merge(of(step), step.change(columns), Difference::plus));
    Difference whole =
        Difference.of(row.now(), columns).minus(Difference.of(row.before(), columns));
    Cause likeliest =
        replacements.touches(cell.source(), cell.window())
            ? Cause.REREAD
            : parts.containsKey(Cause.MANUAL) ? Cause.MANUAL : Cause.LATE;
    parts.merge(
        likeliest, parts.values().stream().reduce(whole, Difference::minus), Difference::plus);
    parts.values().removeIf(part -> !part.changesAnything());
    return parts;
  }
}
