package dev.latecomer.report;

import dev.latecomer.html.HtmlPage;
import dev.latecomer.problem.Words;
import dev.latecomer.row.Cell;
import dev.latecomer.store.JobFolder;
import dev.latecomer.store.result.RowChoice;
import dev.latecomer.story.Step;
import dev.latecomer.story.Stories;
import dev.latecomer.story.Story;
import java.io.IOException;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Predicate;

/**
 * For rows that nobody has reported. A window's own close is no such report, so nothing has moved.
 */
final class NoBaseline implements Baseline {
  private final JobFolder folder;
  private long openRows;

  NoBaseline(JobFolder folder) {
    this.folder = folder;
  }

  @Override
  public Optional<String> label() {
    return Optional.empty();
  }

  @Override
  public String verb() {
    return "stands at";
  }

  @Override
  public void read(RowChoice rows, Accounts accounts) throws IOException {
    new Stories(folder, rows)
        .read(
            true,
            story -> {
              for (Story.Change row : story.sinceClose()) {
                Cell cell = story.cellOf(row);
                if (rows.takes(cell) && row.hasClosed()) {
                  accounts.addNow(cell, row.now());
                  accounts.addPending(cell, row);
                } else if (rows.takes(cell)) {
                  openRows++;
                }
              }
            });
  }

  @Override
  public void steps(RowChoice rows, Predicate<Cell> isWanted, BiConsumer<Cell, Step> visitor) {}

  @Override
  public void addNotes(HtmlPage page) {
    page.note(
        "To see how far it has moved since it was reported, give that date as --asOf. To sign it,"
            + " run latecomer close.");
    if (openRows > 0) {
      page.note(
          "Left out, because their windows have not closed: " + Words.count(openRows, "row") + ".");
    }
  }
}
