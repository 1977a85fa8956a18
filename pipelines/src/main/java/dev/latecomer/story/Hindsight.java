package dev.latecomer.story;

import dev.latecomer.problem.Words;
import dev.latecomer.row.ResultRow;
import dev.latecomer.store.JobFolder;
import dev.latecomer.store.Visitor;
import dev.latecomer.store.result.RowChoice;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;

/** The results as they stood at some time, and how they have changed since. */
public final class Hindsight {
  /** Takes a row beside what it was. */
  public interface ChangeVisitor {
    void visit(Story story, Story.Change change) throws IOException;
  }

  private final JobFolder folder;
  private final long time;
  private final List<String> notes = new ArrayList<>();
  private long guessed;

  public Hindsight(JobFolder folder, Instant time) {
    this.folder = folder;
    this.time = time.toEpochMilli();
  }

  /** Visits the rows of the windows that had closed by then. */
  public void rows(RowChoice choice, Visitor<ResultRow> visitor) throws IOException {
    read(
        choice,
        false,
        story -> {
          for (ResultRow row : story.at(time)) {
            if (row.totals().count() > 0 && choice.takesStart(row.start())) {
              visitor.visit(row);
            }
          }
        });
  }

  /** Visits the rows of the windows that have closed, whether or not they have moved. */
  public void changes(RowChoice choice, ChangeVisitor visitor) throws IOException {
    read(
        choice,
        true,
        story -> {
          for (Story.Change change : story.since(time)) {
            if (change.hasClosed() && choice.takesStart(change.window().start())) {
              visitor.visit(story, change);
            }
          }
        });
  }

  /**
   * The same for the rows that had closed by then, so that their earlier values are {@link #rows}.
   */
  public void reported(RowChoice choice, ChangeVisitor visitor) throws IOException {
    read(
        choice,
        true,
        story -> {
          for (Story.Change change : story.sinceReported(time)) {
            if (choice.takesStart(change.window().start())) {
              visitor.visit(story, change);
            }
          }
        });
  }

  private void read(RowChoice choice, boolean isOfChanges, Visitor<Story> visitor)
      throws IOException {
    new Stories(folder, choice)
        .read(
            isOfChanges,
            story -> story.unknownParts(time, !isOfChanges),
            story -> {
              guessed += story.isWhole() ? 0 : 1;
              visitor.visit(story);
            })
        .ifPresent(notes::add);
    if (guessed > 0) {
      notes.add(
          "Warning: for "
              + Words.count(guessed, "row")
              + " the folder lacks the late records or the closing time, as one from an earlier"
              + " release does. Each is taken to have closed as soon as it could, and to have had"
              + " its late events only once it was final. Restatements are exact.");
    }
  }

  /** What the reader of what was visited should know. */
  public List<String> notes() {
    return notes;
  }
}
