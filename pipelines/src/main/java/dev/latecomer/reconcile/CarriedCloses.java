package dev.latecomer.reconcile;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Sets;
import dev.latecomer.config.Columns;
import dev.latecomer.config.JobSpec;
import dev.latecomer.connector.file.InputFiles;
import dev.latecomer.problem.UserError;
import dev.latecomer.problem.Words;
import dev.latecomer.row.Adjustment;
import dev.latecomer.row.Cause;
import dev.latecomer.row.ResultMapping;
import dev.latecomer.row.ResultRow;
import dev.latecomer.store.JobFolder;
import dev.latecomer.store.Stage;
import dev.latecomer.store.result.RowChoice;
import dev.latecomer.store.signed.Close;
import dev.latecomer.store.signed.CloseFiles;
import dev.latecomer.store.signed.Signed;
import dev.latecomer.store.transaction.Transaction;
import dev.latecomer.table.Column;
import dev.latecomer.table.DamagedTable;
import dev.latecomer.table.Mapping;
import dev.latecomer.table.Row;
import dev.latecomer.table.RowOut;
import java.io.IOException;
import java.time.Instant;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Brings a job's closes into the folder that it is migrated to. Whatever the new job makes of the
 * signed periods differently is an adjustment.
 */
final class CarriedCloses {

  private final JobFolder old;
  private final Signed signed;

  /** Throws {@link UserError} if the new job's rows could not hold what is signed. */
  CarriedCloses(JobFolder old, JobSpec job) throws IOException {
    this.old = old;
    this.signed = new Signed(old);
    Set<String> lost = Sets.difference(namesOf(old.job()), namesOf(job));
    if (!signed.closes().isEmpty()
        && (!lost.isEmpty() || job.perSource() != old.job().perSource())) {
      throw new UserError(
          "the rows of "
              + Words.harmless(signed.closes().get(0).name())
              + " are signed with "
              + (lost.isEmpty()
                  ? "another --perSource"
                  : Words.harmless(Words.some(List.copyOf(lost))) + ", which the new job lacks")
              + "; keep that, or start a job that has no closes with latecomer run. Nothing was"
              + " changed");
    }
  }

  private static Set<String> namesOf(JobSpec job) {
    Set<String> names = new LinkedHashSet<>();
    job.columns().keyFields().forEach(field -> names.add("the key " + field));
    job.columns().aggregates().forEach(measure -> names.add(measure.column()));
    return names;
  }

  /** Returns the folder with them. */
  JobFolder addTo(JobFolder folder) throws IOException {
    if (signed.closes().isEmpty() || !new Signed(folder).closes().isEmpty()) {
      return folder;
    }
    Columns before = old.job().columns();
    Columns now = folder.job().columns();
    Transaction transaction =
        new Transaction(Stage.beginOutsideRun(InputFiles.absolute(folder.root())));
    try (CloseFiles files = new CloseFiles(transaction, now)) {
      for (Close close : signed.closes()) {
        files.add(
            new Close(
                close.name(),
                close.by(),
                close.through(),
                close.at(),
                folder.version(),
                close.pending(),
                true));
      }
      Mapping<ResultRow> whole = new ResultMapping(before, true);
      Mapping<ResultRow> printed = new ResultMapping(before);
      Mapping<ResultRow> rows = new ResultMapping(now);
      signed.rows(
          RowChoice.ALL,
          row ->
              files.add(rows.read(ByName.of(row, row.totals().canBeMerged() ? whole : printed))));
      Mapping<Adjustment> from = Adjustment.mapping(before);
      Mapping<Adjustment> to = Adjustment.mapping(now);
      signed.adjustments(RowChoice.ALL, null, one -> files.add(to.read(ByName.of(one, from))));
      String last = signed.last().orElseThrow().name();
      new Signed(folder.with(files.draft(Instant.now())))
          .mismatches(
              (row, difference) ->
                  files.add(new Adjustment(row, Cause.REREAD, last, difference, null)));
      return folder.with(transaction.append(files.draft(Instant.now()), folder.log()));
    } finally {
      transaction.end();
    }
  }

  /** A row of the old job's, as one with more columns. A key field that it lacks is empty. */
  private static final class ByName implements Row {

    private final Map<List<String>, Object> values = new HashMap<>();

    static <T> Row of(T value, Mapping<T> mapping) {
      ByName row = new ByName();
      mapping.write(
          value,
          new RowOut() {
            @Override
            public void whole(Column column, long whole) {
              row.values.put(column.path(), whole);
            }

            @Override
            public void bytes(Column column, byte[] bytes, int from, int to) {
              row.values.put(column.path(), Arrays.copyOfRange(bytes, from, to));
            }
          });
      return row;
    }

    @Override
    public long whole(Column column) {
      return (Long) requireNonNull(values.get(column.path()));
    }

    @Override
    public byte[] bytes(Column column) {
      return (byte[]) values.getOrDefault(column.path(), new byte[0]);
    }

    @Override
    public boolean has(Column column) {
      return values.containsKey(column.path()) || column.path().get(0).equals("key");
    }

    @Override
    public DamagedTable damaged(Column column) {
      return new DamagedTable("a signed row", column);
    }
  }
}
