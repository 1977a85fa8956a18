package dev.latecomer.signing;

import dev.latecomer.connector.file.InputFiles;
import dev.latecomer.problem.UserError;
import dev.latecomer.problem.Words;
import dev.latecomer.row.Cell;
import dev.latecomer.row.ResultRow;
import dev.latecomer.storage.Storage;
import dev.latecomer.store.JobFolder;
import dev.latecomer.store.Stage;
import dev.latecomer.store.result.Results;
import dev.latecomer.store.result.RowChoice;
import dev.latecomer.store.signed.Close;
import dev.latecomer.store.signed.CloseFiles;
import dev.latecomer.store.signed.Signed;
import dev.latecomer.store.transaction.Transaction;
import dev.latecomer.store.upgrade.Upgrade;
import dev.latecomer.story.Hindsight;
import dev.latecomer.time.TimeRules;
import java.io.Closeable;
import java.io.IOException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.YearMonth;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.beam.sdk.transforms.windowing.IntervalWindow;
import org.jspecify.annotations.Nullable;

/** Signs a period, in one commit. */
public final class Closer {

  /**
   * What was done.
   *
   * @param isNew false if the period was signed already, and nothing was changed
   */
  public record Outcome(Close close, boolean isNew, long rows, long posted) {}

  private final JobFolder folder;
  private final Signed signed;
  private final Instant through;
  private long rows;
  private long posted;

  private Closer(JobFolder folder, Instant through) throws IOException {
    this.folder = folder;
    this.signed = new Signed(folder);
    this.through = through;
  }

  /**
   * Throws {@link UserError} if the period cannot be signed. With no name, it is named by its end.
   */
  public static Outcome close(
      String root, Instant through, @Nullable String name, String by, boolean leavesPending)
      throws IOException {
    Closeable lock =
        Storage.at(root)
            .lock("reconcile")
            .orElseThrow(
                () ->
                    new IOException(
                        "a reconcile or another close is working on "
                            + root
                            + "; nothing was signed, so run this again"));
    try (lock) {
      Upgrade.inPlace(InputFiles.absolute(root), "reconcile");
      return new Closer(JobFolder.open(root), through).close(name, by, leavesPending);
    }
  }

  private Outcome close(@Nullable String given, String by, boolean leavesPending)
      throws IOException {
    Optional<Close> same =
        signed.closes().stream().filter(close -> close.through().equals(through)).findAny();
    if (same.isPresent()) {
      return new Outcome(same.get(), false, 0, 0);
    }
    String name = given == null ? usualName() : given;
    check(name);
    List<String> pending = new Unfinished(folder, through.toEpochMilli()).describe();
    if (!pending.isEmpty() && !leavesPending) {
      throw new UserError(
          "nothing was signed, because the period is not settled: %s. See latecomer audit %2$s --pending, and run latecomer reconcile %2$s, after a run of the job if it has more to read; or add --leavePending, and what comes of it is then an adjustment"
              .formatted(String.join("; ", pending), Words.shell(folder.root())));
    }
    Close close =
        new Close(
            name,
            by,
            through,
            Instant.now().truncatedTo(ChronoUnit.MILLIS),
            folder.version(),
            pending,
            false);
    Transaction transaction =
        new Transaction(Stage.beginOutsideRun(InputFiles.absolute(folder.root())));
    try (CloseFiles files = new CloseFiles(transaction, folder.job().columns())) {
      files.add(close);
      signed.unposted(
          RowChoice.ALL,
          one -> {
            files.add(one.postIn(name));
            posted++;
          });
      addRows(close, files);
      transaction.append(files.draft(close.at()), folder.log());
      return new Outcome(close, true, rows, posted);
    } finally {
      transaction.end();
    }
  }

  /** A provisional row may lack its accumulators, and without them could never be rolled up. */
  private void addRows(Close close, CloseFiles files) throws IOException {
    Optional<Close> last = signed.last();
    long from =
        last.isEmpty() || folder.job().policy().isSessions()
            ? RowChoice.ALL.from()
            : windowsAt(last.get().through()).get(0).start().getMillis();
    Map<Cell, ResultRow> lacking = new HashMap<>();
    new Results(
            folder,
            RowChoice.ALL.between(from, through.toEpochMilli()),
            row -> close.covers(row) && signed.closeOf(row).isEmpty())
        .newest(
            row -> {
              rows++;
              if (row.totals().canBeMerged() || folder.job().policy().isSessions()) {
                files.add(row);
              } else {
                lacking.put(row.cell(), row);
              }
            });
    if (!lacking.isEmpty()) {
      long first = lacking.keySet().stream().mapToLong(Cell::start).min().orElseThrow();
      new Hindsight(folder, Instant.ofEpochMilli(TimeRules.END_OF_TIME - 1))
          .rows(
              RowChoice.ALL.between(first, through.toEpochMilli()),
              replayed ->
                  lacking.computeIfPresent(
                      replayed.cell(),
                      (cell, row) ->
                          row.totals().printsAs(replayed.totals())
                              ? row.with(replayed.totals())
                              : row));
    }
    for (ResultRow row : lacking.values()) {
      files.add(row);
    }
  }

  private void check(String name) {
    Optional<Close> last = signed.last();
    if (last.isPresent() && through.isBefore(last.get().through())) {
      throw new UserError(
          "%s is signed through %s, and a close cannot go backwards; give a later --through"
              .formatted(Words.harmless(last.get().name()), local(last.get().through())));
    } else if (name.isBlank()
        || signed.closes().stream().anyMatch(close -> close.name().equals(name))) {
      throw new UserError(
          Words.quote(name) + " is blank, or the name of an earlier close; give another --name");
    } else if (through.isAfter(Instant.now())
        && folder.lanes().stream().noneMatch(lane -> lane.watermark() >= through.toEpochMilli())) {
      throw new UserError(
          "--through is "
              + local(through)
              + ", which has not come yet, and a close cannot be undone; check the date");
    }
    List<IntervalWindow> windows =
        folder.job().policy().isSessions() ? List.of() : windowsAt(through);
    if (windows.size() == 1 && windows.get(0).start().getMillis() != through.toEpochMilli()) {
      throw new UserError(
          "--through is %s, which is inside the window from %s to %s; give the end of the last window to be signed"
              .formatted(
                  local(through),
                  local(Instant.ofEpochMilli(windows.get(0).start().getMillis())),
                  local(Instant.ofEpochMilli(windows.get(0).end().getMillis()))));
    }
  }

  private List<IntervalWindow> windowsAt(Instant time) {
    return folder.job().policy().newAssigner().windowsOf("", time.toEpochMilli());
  }

  /** The month or the day that ends with it, or else its time. */
  private String usualName() {
    LocalDateTime end = LocalDateTime.ofInstant(through, folder.zone());
    if (!end.toLocalDate().atStartOfDay(folder.zone()).toInstant().equals(through)) {
      return local(through);
    }
    LocalDate lastDay = end.toLocalDate().minusDays(1);
    return end.getDayOfMonth() == 1 ? YearMonth.from(lastDay).toString() : lastDay.toString();
  }

  private String local(Instant time) {
    return DateTimeFormatter.ISO_OFFSET_DATE_TIME.format(time.atZone(folder.zone()));
  }
}
