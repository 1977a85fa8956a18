package dev.latecomer.report;

import dev.latecomer.html.HtmlPage;
import dev.latecomer.row.Cell;
import dev.latecomer.store.JobFolder;
import dev.latecomer.store.result.RowChoice;
import dev.latecomer.story.Hindsight;
import dev.latecomer.story.Step;
import dev.latecomer.story.StepCauses;
import java.io.IOException;
import java.time.Instant;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Predicate;

/** The windows that had closed by some time, as they stood then. */
final class DatedBaseline implements Baseline {
  private final JobFolder folder;
  private final Instant time;
  private final Hindsight hindsight;

  DatedBaseline(JobFolder folder, Instant time) {
    this.folder = folder;
    this.time = time;
    this.hindsight = new Hindsight(folder, time);
  }

  @Override
  public Optional<String> label() {
    return Optional.of("as of " + date());
  }

  @Override
  public String verb() {
    return "as of " + date() + " was";
  }

  private String date() {
    return new Typeset(folder.zone()).time(time.toEpochMilli());
  }

  @Override
  public void read(RowChoice rows, Accounts accounts) throws IOException {
    StepCauses causes = new StepCauses(folder);
    hindsight.reported(
        rows,
        (story, row) -> {
          Cell cell = story.cellOf(row);
          accounts.addBefore(cell, row.before());
          accounts.addNow(cell, row.now());
          accounts.addPending(cell, row);
          causes
              .split(cell, row, time.toEpochMilli())
              .forEach((cause, part) -> accounts.addMove(cell, cause, part));
        });
  }

  @Override
  public void steps(RowChoice rows, Predicate<Cell> isWanted, BiConsumer<Cell, Step> visitor)
      throws IOException {
    new Hindsight(folder, time)
        .reported(
            rows,
            (story, row) -> {
              Cell cell = story.cellOf(row);
              if (isWanted.test(cell)) {
                row.steps().stream()
                    .filter(step -> step.changesRow() && step.isAfter(time.toEpochMilli()))
                    .forEach(step -> visitor.accept(cell, step));
              }
            });
  }

  @Override
  public String signers() {
    return "the figure as of a date bears no signature";
  }

  @Override
  public void addNotes(HtmlPage page) {
    page.note("Windows that had not closed by " + date() + " are in no figure here.");
    hindsight.notes().forEach(page::warn);
  }
}
