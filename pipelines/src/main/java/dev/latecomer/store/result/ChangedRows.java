package dev.latecomer.store.result;

import dev.latecomer.measure.Totals;
import dev.latecomer.row.Cell;
import dev.latecomer.row.ResultRow;
import dev.latecomer.store.JobFolder;
import dev.latecomer.store.files.DataFile;
import dev.latecomer.store.files.FileKind;
import dev.latecomer.store.files.TimeSpan;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Stream;

/** Finds the rows whose values the commits after some commit have changed. */
public final class ChangedRows {
  /** Takes a row as it is now. One that is new or was taken back has a count of 0 on one side. */
  public interface ChangeVisitor {
    void visit(Totals before, ResultRow now) throws IOException;
  }

  private ChangedRows() {}

  /**
   * Visits them in the order of {@link Results}. It holds in memory those of windows that the
   * commit may have had a row for.
   */
  public static void since(int commit, JobFolder folder, RowChoice asked, ChangeVisitor visitor)
      throws IOException {
    TimeSpan written = windowsOf(folder.since(commit));
    RowChoice choice =
        asked.between(
            Math.max(asked.from(), written.first()), Math.min(asked.to() - 1, written.last()) + 1);
    long lastKnown = windowsOf(folder.through(commit)).last();
    Totals none = new Totals(folder.job().columns().aggregates());
    RowChoice known = choice.between(choice.from(), Math.min(choice.to() - 1, lastKnown) + 1);
    Map<Cell, Totals> before = new HashMap<>();
    new Results(folder.since(commit), known).newestOrWithdrawn(row -> before.put(row.cell(), none));
    new Results(folder.through(commit), known, before::containsKey)
        .newest(row -> before.computeIfPresent(row.cell(), (cell, nothing) -> row.totals().copy()));
    new Results(folder, choice, cell -> cell.start() > lastKnown || before.containsKey(cell))
        .newestOrWithdrawn(
            row -> {
              Totals was = row.start() > lastKnown ? none : before.get(row.cell());
              if (was != null && choice.takesStart(row.start()) && !was.printsAs(row.totals())) {
                visitor.visit(was, row);
              }
            });
  }

  private static TimeSpan windowsOf(JobFolder folder) {
    return Stream.of(FileKind.FINAL, FileKind.PROVISIONAL, FileKind.RESTATED)
        .flatMap(kind -> folder.files(kind).stream())
        .map(DataFile::windows)
        .reduce(TimeSpan.EMPTY, TimeSpan::union);
  }
}
