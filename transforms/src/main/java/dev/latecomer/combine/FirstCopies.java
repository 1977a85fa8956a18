package dev.latecomer.combine;

import dev.latecomer.columnar.ByteWriter;
import dev.latecomer.columnar.Dictionary;
import dev.latecomer.columnar.EventBlock;
import dev.latecomer.columnar.Selection;
import dev.latecomer.columnar.StampedBlock;
import dev.latecomer.columnar.TextColumn;
import dev.latecomer.columnar.Verdicts;
import java.util.Arrays;
import java.util.List;
import java.util.PriorityQueue;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** Picks the first event of each key and id, in order of stamp, lane and place in the lane. */
final class FirstCopies {
  /** No text in UTF-8 has this byte. */
  private static final int SEPARATOR = 0xFF;

  private final Dictionary counted;
  private final ByteWriter name = new ByteWriter();

  /** The dictionary has the keys and ids that were picked before. */
  FirstCopies(Dictionary counted) {
    this.counted = counted;
  }

  /** Adds the first copies to the table and to the dictionary, and hands over the others. */
  void settle(List<Selection> ready, TotalsTable table, Consumer<Selection> duplicates) {
    List<Run> runs = ready.stream().map(Run::new).toList();
    PriorityQueue<Run> queue = new PriorityQueue<>(Math.max(1, runs.size()), FirstCopies::compare);
    queue.addAll(runs);
    for (Run run = queue.poll(); run != null; run = queue.poll()) {
      Run rival = queue.peek();
      do {
        run.take(isNew(run.block.events(), run.rows[run.next], counted));
      } while (run.hasMore() && (rival == null || compare(run, rival) < 0));
      if (run.hasMore()) {
        queue.add(run);
      }
    }
    for (Run run : runs) {
      table.add(run.block, Arrays.copyOf(run.kept, run.keptCount), run.verdicts.late() > 0, true);
      if (run.keptCount < run.rows.length) {
        duplicates.accept(
            new Selection(
                Verdicts.inOne(Verdicts.Kind.DUPLICATE, run.verdicts.windows().get(0)),
                run.block,
                run.passedOver.build().toArray()));
      }
    }
  }

  /**
   * Adds to the table the events that are neither counted nor shown yet, and notes them as shown.
   */
  void show(Selection waiting, Dictionary shown, TotalsTable table) {
    EventBlock events = waiting.block().events();
    table.add(
        waiting.block(),
        IntStream.of(waiting.rows())
            .filter(row -> !isCounted(events, row) && isNew(events, row, shown))
            .toArray(),
        waiting.verdicts().late() > 0,
        false);
  }

  /** Notes ids that an earlier run counted. */
  void remember(Selection ids) {
    for (int row : ids.rows()) {
      isNew(ids.block().events(), row, counted);
    }
  }

  private boolean isCounted(EventBlock events, int row) {
    return setName(events, row) && counted.find(name.array(), 0, name.size()) >= 0;
  }

  private boolean isNew(EventBlock events, int row, Dictionary known) {
    int size = known.size();
    return !setName(events, row) || known.codeOf(name.array(), 0, name.size()) == size;
  }

  /** False for an event with no id, which is never a duplicate. */
  private boolean setName(EventBlock events, int row) {
    if (!events.hasId(row)) {
      return false;
    }
    TextColumn keys = events.keys().texts();
    name.clear();
    name.put(keys.bytes(), keys.start(events.keyCode(row)), keys.end(events.keyCode(row)));
    name.put(SEPARATOR);
    name.put(events.ids().bytes(), events.ids().start(row), events.ids().end(row));
    return true;
  }

  private static int compare(Run one, Run other) {
    int row = one.rows[one.next];
    int otherRow = other.rows[other.next];
    int order = Long.compare(one.block.watermark(row), other.block.watermark(otherRow));
    order = order != 0 ? order : Long.compare(one.block.lane(), other.block.lane());
    return order != 0
        ? order
        : Long.compare(one.block.sequence(row), other.block.sequence(otherRow));
  }

  /** One selection, whose rows are in order already. */
  private static final class Run {
    final Verdicts verdicts;
    final StampedBlock block;
    final int[] rows;
    final int[] kept;
    final IntStream.Builder passedOver = IntStream.builder();
    int keptCount;
    int next;

    Run(Selection selection) {
      verdicts = selection.verdicts();
      block = selection.block();
      rows = selection.rows();
      kept = new int[rows.length];
    }

    boolean hasMore() {
      return next < rows.length;
    }

    void take(boolean isFirst) {
      if (isFirst) {
        kept[keptCount++] = rows[next++];
      } else {
        passedOver.add(rows[next++]);
      }
    }
  }
}
