package dev.latecomer.format;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.latecomer.columnar.EventBlock;
import dev.latecomer.columnar.Join;
import dev.latecomer.columnar.Keys;
import dev.latecomer.columnar.Rows;
import dev.latecomer.columnar.TextSlices;
import dev.latecomer.config.Joins;
import dev.latecomer.config.SourceSpec;
import dev.latecomer.expression.Evaluator;
import dev.latecomer.expression.Node;
import dev.latecomer.expression.Truth;
import dev.latecomer.format.value.Utf8View;
import dev.latecomer.lookup.LookupRow;
import dev.latecomer.lookup.LookupTable;
import dev.latecomer.lookup.RowFinder;
import dev.latecomer.lookup.Tables;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Finds a batch's rows in the lookup tables, and gives its cells their fields. Not thread-safe.
 *
 * <p>The parser joins, because a session's verdict depends on its key. An event that is unmatched,
 * or that a table's field filters out, goes on as a withdrawal. So verdicts and receipts never
 * depend on a table.
 */
final class Joiner {
  /** One lookup, with the fields that it fills. */
  private final class Step {
    final Joins.Match match;
    final Labels key;
    final List<String> fields;
    final TextSlices[] filled;
    private @Nullable RowFinder finder;

    /** For each of the table's fields. Another source may use some that this one does not. */
    private TextSlices[] values = {};

    Step(Joins.Match match, Joins joins) {
      this.match = match;
      key = new Labels(match.fields(), cells, true);
      fields =
          joins.fields().stream().filter(name -> name.startsWith(match.lookup() + ".")).toList();
      filled = fields.stream().map(cells::joined).toArray(TextSlices[]::new);
    }

    void join(int[] rows, long[] times, Tables from, boolean findsRows) {
      if (finder == null) {
        LookupTable table = from.get(match.lookup());
        values =
            table.fields().stream()
                .map(name -> fields.indexOf(match.lookup() + "." + name))
                .map(used -> used < 0 ? new TextSlices(Cells.ROWS) : filled[used])
                .toArray(TextSlices[]::new);
        finder = new RowFinder(table);
      }

      key.read(rows);
      for (int row : rows) {
        Utf8View joined = key.joined(row);
        if (findsRows
            && finder.find(joined.bytes(), joined.from(), joined.to(), times[row], values, row)) {
          if (row == 0) {
            note(finder.firstRow());
          }
        } else if (missing[row] == null && !match.mayBeMissing()) {
          missing[row] =
              match.lookup()
                  + " has no row for "
                  + describe(
                      new String(
                          joined.bytes(), joined.from(), joined.to() - joined.from(), UTF_8));
        }
      }
    }

    private void note(LookupRow taken) {
      if (taken.delivery() > newestDelivery) {
        newestDelivery = taken.delivery();
        newestRow = taken.place();
      }
    }

    private String describe(String joined) {
      List<String> parts = Keys.split(joined, match.fields().size());
      return IntStream.range(0, parts.size())
          .mapToObj(i -> match.fields().get(i).name() + "=" + parts.get(i))
          .collect(Collectors.joining(" "));
    }
  }

  private final Cells cells;
  private final @Nullable Tables tables;
  private final List<Step> steps;
  private final List<Node<byte[]>> where;
  private final KeptFields.Writer kept;
  private final @Nullable String[] missing = new String[Cells.ROWS];

  private @Nullable String newestRow;
  private int newestDelivery;

  Joiner(SourceSpec source, Cells cells) {
    Joins joins = source.fields().joins();
    this.cells = cells;
    this.tables = source.tables();
    this.steps = joins.matches().stream().map(match -> new Step(match, joins)).toList();
    this.where = joins.where().stream().map(new Evaluator(cells)::condition).toList();
    this.kept = new KeptFields.Writer(cells, joins.kept());
  }

  /**
   * Joins the events of these rows, and returns those that the filter may let through. In the
   * block, each gets its {@link Join}, and withdraws if it is unmatched or left out. Unless it
   * {@code findsRows}, the tables count as empty.
   */
  int[] join(int[] rows, long[] times, EventBlock block, int first, boolean findsRows) {
    newestRow = null;
    newestDelivery = -1;
    Arrays.fill(missing, 0, cells.size(), null);
    for (Step step : steps) {
      for (TextSlices field : step.filled) {
        field.setNulls(cells.size());
      }
    }
    int[] left = rows;
    if (tables != null) {
      steps.forEach(step -> step.join(rows, times, requireNonNull(tables), findsRows));
      for (Node<byte[]> condition : where) {
        byte[] truths = condition.evaluate(left);
        // What a missing row leaves unknown is not thereby false.
        int[] passing = Truth.passing(left, truths);
        left =
            Rows.filter(
                Truth.notFalse(left, truths),
                row -> missing[row] != null || Arrays.binarySearch(passing, row) >= 0);
      }
    }
    kept.write(rows, block, first);
    for (int i = 0, passed = 0; i < rows.length; i++) {
      int row = rows[i];
      boolean passes = passed < left.length && left[passed] == row;
      passed += passes ? 1 : 0;

      if (!passes || missing[row] != null) {
        block.setWithdrawal(first + row);
        block.setJoinOutcome(first + row, passes ? missing[row] : null, null);
      }
    }
    return left;
  }

  /** Of the tables' rows that the batch's first event took, the place of the one that came last. */
  @Nullable String newestRow() {
    return newestRow;
  }
}
