package dev.latecomer.job.lookup;

import dev.latecomer.config.JobSpec;
import dev.latecomer.config.LookupSpec;
import dev.latecomer.connector.file.InputFiles;
import dev.latecomer.connector.lookup.TableInput;
import dev.latecomer.problem.Words;
import dev.latecomer.store.Commit;
import dev.latecomer.store.JobFolder;
import dev.latecomer.store.Stage;
import dev.latecomer.store.files.FileKind;
import dev.latecomer.store.lookup.LookupProgress;
import dev.latecomer.store.lookup.StoredTables;
import dev.latecomer.store.lookup.TableNews;
import dev.latecomer.store.snapshot.Snapshot;
import dev.latecomer.store.transaction.Transaction;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * Takes the news of a job's lookup tables into its folder, in one commit with the amendments that
 * they make to its open windows. The job must be at a snapshot.
 */
public final class TableIntake {
  private TableIntake() {}

  /** Reads a new job's rows. The function gives the files of a table that come first. */
  public static TableNews first(
      JobSpec job, Function<String, List<String>> firstFiles, Consumer<String> say)
      throws IOException {
    TableNews news = new TableNews();
    for (LookupSpec lookup : job.lookups()) {
      LookupProgress read =
          new TableInput(lookup, say).read(firstFiles.apply(lookup.name()), news::add);
      say.accept("Lookup " + lookup.name() + " has " + Words.count(read.rows(), "row") + ".");
      news.reach(lookup.name(), read);
    }
    return news;
  }

  /** Reads what the tables' inputs have that the folder does not. It writes nothing there. */
  public static void read(JobFolder folder, TableNews news, Consumer<String> say)
      throws IOException {
    if (folder.job().hasLookups()) {
      read(folder, new StoredTables(folder).progress(), news, say);
    }
  }

  /** The same from a place up to which the inputs are known to have no news. */
  static void read(
      JobFolder folder, Map<String, LookupProgress> from, TableNews news, Consumer<String> say)
      throws IOException {
    StoredTables stored = new StoredTables(folder);
    for (LookupSpec lookup : folder.job().lookups()) {
      TableInput input =
          new TableInput(
              lookup,
              stored,
              from.getOrDefault(lookup.name(), LookupProgress.NONE),
              folder.version(),
              say);
      news.reach(lookup.name(), input.read(List.of(), news::add));
      if (input.count() > 0) {
        say.accept(
            "Lookup %s has %s that came, changed or went."
                .formatted(lookup.name(), Words.count(input.count(), "row")));
      }
    }
  }

  /**
   * Commits the rows, unless there are none, and returns the folder as it then is.
   *
   * @param holds see {@link TableNews#note}
   */
  public static JobFolder commit(
      JobFolder folder, TableNews rows, boolean holds, Consumer<String> say) throws IOException {
    JobFolder after = rows.isEmpty() ? folder : commitRows(folder, rows, say);
    rows.note(after, holds);
    return after;
  }

  private static JobFolder commitRows(JobFolder folder, TableNews rows, Consumer<String> say)
      throws IOException {

    // A run's stage, because a reconcile removes those of commands that hold no lock of its own.
    Transaction transaction =
        new Transaction(
            Stage.next(InputFiles.absolute(folder.root()), folder.snapshot().number() + 1).begin());
    try {
      Commit draft =
          Commit.by(Commit.Command.LOOKUP, Instant.now())
              .withFiles(rows.write(folder.job(), transaction), List.of());
      if (folder.snapshot().number() > 0) {
        OpenAmendments open = new OpenAmendments(folder.with(draft), folder.version(), draft.at());
        draft = open.addTo(draft, transaction);
        say.accept(
            "Amended %s in open windows. For final ones: latecomer reconcile %s"
                .formatted(Words.count(open.count(), "record"), Words.shell(folder.root())));
      }
      return folder.with(transaction.commit(draft, folder.log()));
    } finally {
      transaction.end();
    }
  }

  /** Whether the saved state has amendments that no pipeline has taken up. */
  public static boolean hasWaitingAmendments(Snapshot snapshot) {
    return snapshot.files().stream()
        .anyMatch(
            file -> file.kind() == FileKind.HELD && !file.writer().startsWith(snapshot.stage()));
  }
}
