package dev.latecomer.store.signed;

import com.google.common.collect.Iterables;
import dev.latecomer.config.Columns;
import dev.latecomer.problem.UserError;
import dev.latecomer.problem.Words;
import dev.latecomer.row.Adjustment;
import dev.latecomer.row.Cause;
import dev.latecomer.row.Cell;
import dev.latecomer.row.CellColumns;
import dev.latecomer.row.Difference;
import dev.latecomer.row.Json;
import dev.latecomer.row.ResultMapping;
import dev.latecomer.row.ResultRow;
import dev.latecomer.sort.SortKey;
import dev.latecomer.sort.SpillSorter;
import dev.latecomer.store.JobFolder;
import dev.latecomer.store.Visitor;
import dev.latecomer.store.files.FileKind;
import dev.latecomer.store.result.Attribution;
import dev.latecomer.store.result.ChangedRows;
import dev.latecomer.store.result.Results;
import dev.latecomer.store.result.RollUp;
import dev.latecomer.store.result.RowChoice;
import dev.latecomer.table.Mapping;
import dev.latecomer.table.PackedRow;
import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import org.apache.commons.io.function.IOBiConsumer;
import org.jspecify.annotations.Nullable;

/** Reads a folder's closes, the rows that they signed, and the adjustments to those. */
public final class Signed {

  private final JobFolder folder;
  private final Columns columns;
  private final List<Close> closes = new ArrayList<>();

  public Signed(JobFolder folder) throws IOException {
    this.folder = folder;
    this.columns = folder.job().columns();
    folder.read(FileKind.CLOSES, line -> closes.add(Json.MAPPER.readValue(line, Close.class)));
  }

  /** Oldest first. */
  public List<Close> closes() {
    return closes;
  }

  public Optional<Close> last() {
    return Optional.ofNullable(Iterables.getLast(closes, null));
  }

  /** Throws {@link UserError} if nothing is signed. */
  public Signed required() {
    if (closes.isEmpty()) {
      throw new UserError(
          "nothing is signed yet; first run: latecomer close "
              + Words.shell(folder.root())
              + " --through=TIME");
    }
    return this;
  }

  /** The close of a row's period, if that is signed. */
  public Optional<Close> closeOf(Cell row) {
    return closes.stream().filter(close -> close.covers(row)).findFirst();
  }

  /** Visits the signed rows, in the order of {@link Results}. */
  public void rows(RowChoice choice, Visitor<ResultRow> visitor) throws IOException {
    ResultMapping mapping = new ResultMapping(columns);
    try (SpillSorter sorter = new SpillSorter()) {
      folder
          .only(choice::mayBeIn)
          .read(
              FileKind.SIGNED,
              mapping.schema(),
              row -> {
                CellColumns place = mapping.cell();
                Cell cell =
                    new Cell(place.source(row), place.key(row), place.start(row), place.end(row));
                if (choice.takes(cell)) {
                  sorter.add(orderOf(cell), PackedRow.pack(row, mapping.schema().columns()));
                }
              });
      for (SpillSorter.Item item = sorter.next(); item != null; item = sorter.next()) {
        visitor.visit(mapping.unpack(item.value));
      }
    }
  }

  /**
   * Visits the adjustments in the order of their rows, and then as they came. With a roll-up, the
   * choice and the rows are its own.
   */
  public void adjustments(RowChoice choice, @Nullable RollUp rollUp, Visitor<Adjustment> visitor)
      throws IOException {
    RowChoice parts = rollUp == null ? choice : rollUp.partsOf(choice);
    try (Sums sums = new Sums(RollUp.columnsOf(rollUp, folder))) {
      Visitor<Adjustment> add =
          one -> sums.add(rollUp == null ? one : one.of(rollUp.cellOf(one.cell())));
      stored(parts, one -> one.postedIn() != null, add);
      moved(parts, add);
      sums.visit(visitor);
    }
  }

  /** The same for those that no close has taken in. */
  public void unposted(RowChoice choice, Visitor<Adjustment> visitor) throws IOException {
    try (Sums sums = new Sums(columns)) {
      moved(choice, sums::add);
      sums.visit(visitor);
    }
  }

  /**
   * A close leaves what is signed and posted equal to the rows of its commit, and so does a
   * migration with what it carries over. So only the later commits need to be read.
   */
  private void moved(RowChoice asked, Visitor<Adjustment> visitor) throws IOException {
    if (closes.isEmpty()) {
      return;
    }
    Close last = Iterables.getLast(closes);
    RowChoice choice =
        asked.between(asked.from(), Math.min(asked.to(), last.through().toEpochMilli()));
    if (last.isCarried()) {
      stored(choice, one -> one.postedIn() == null, visitor);
    }
    Attribution causes = new Attribution(folder, last.commit(), choice, last.isCarried());
    ChangedRows.since(
        last.commit(),
        folder,
        choice,
        (before, now) -> {
          Difference whole =
              Difference.of(now.totals(), columns).minus(Difference.of(before, columns));
          if (last.covers(now.cell()) && whole.changesAnything()) {
            for (Map.Entry<Cause, Difference> part : causes.split(now.cell(), whole).entrySet()) {
              visitor.visit(
                  new Adjustment(now.cell(), part.getKey(), last.name(), part.getValue(), null));
            }
          }
        });
  }

  private void stored(RowChoice choice, Predicate<Adjustment> isWanted, Visitor<Adjustment> visitor)
      throws IOException {
    folder
        .only(choice::mayBeIn)
        .read(
            FileKind.ADJUSTMENTS,
            Adjustment.mapping(columns),
            one -> {
              if (choice.takes(one.cell()) && isWanted.test(one)) {
                visitor.visit(one);
              }
            });
  }

  /**
   * Visits each row whose present value is not what is signed plus its adjustments, and by how
   * much.
   */
  public void mismatches(IOBiConsumer<Cell, Difference> visitor) throws IOException {
    if (closes.isEmpty()) {
      return;
    }
    Close last = Iterables.getLast(closes);
    try (Sums sums = new Sums(columns)) {
      IOBiConsumer<Cell, Difference> add =
          (cell, amount) -> sums.add(new Adjustment(cell, Cause.REREAD, last.name(), amount, null));
      new Results(
              folder,
              RowChoice.ALL.between(RowChoice.ALL.from(), last.through().toEpochMilli()),
              last::covers)
          .newest(row -> add.accept(row.cell(), Difference.of(row.totals(), columns)));
      rows(
          RowChoice.ALL,
          row -> add.accept(row.cell(), Difference.of(row.totals(), columns).negated()));
      adjustments(RowChoice.ALL, null, one -> add.accept(one.cell(), one.difference().negated()));
      sums.visit(left -> visitor.accept(left.cell(), left.difference()));
    }
  }

  private SortKey orderOf(Cell row) {
    return Results.orderOf(row, folder.job().policy().isSessions());
  }

  /** Adds up adjustments that are known by the same, and leaves out those that come to nothing. */
  private final class Sums implements Closeable {

    private final SpillSorter sorter = new SpillSorter();
    private final List<String> names = closes.stream().map(Close::name).toList();
    private final Mapping<Adjustment> mapping;

    Sums(Columns of) {
      mapping = Adjustment.mapping(of);
    }

    void add(Adjustment one) throws IOException {
      sorter.add(
          orderOf(one.cell()).add(names.indexOf(one.after())).add(one.cause().toString()),
          mapping.pack(one));
    }

    void visit(Visitor<Adjustment> visitor) throws IOException {
      Adjustment sum = null;
      for (SpillSorter.Item item = sorter.next(); item != null; ) {
        Adjustment one = mapping.unpack(item.value);
        sum = sum == null ? one : sum.plus(one);
        SpillSorter.Item last = item;
        item = sorter.next();
        if (!last.isAlike(item, 0)) {
          if (sum.difference().changesAnything()) {
            visitor.visit(sum);
          }
          sum = null;
        }
      }
    }

    @Override
    public void close() throws IOException {
      sorter.close();
    }
  }
}
