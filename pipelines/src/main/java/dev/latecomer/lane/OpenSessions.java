package dev.latecomer.lane;

import static java.util.Objects.requireNonNull;

import dev.latecomer.problem.UserError;
import dev.latecomer.row.LaneId;
import dev.latecomer.row.Receipt;
import dev.latecomer.store.JobFolder;
import dev.latecomer.store.result.Results;
import dev.latecomer.time.TimeRules;
import java.io.IOException;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.function.BiConsumer;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/**
 * Finds where the sessions that are still open began. They have no final row and receipts have no
 * keys, so pages are read backwards until all the events that are in no final row have been met.
 */
final class OpenSessions {
  private OpenSessions() {}

  /**
   * For each lane that has any, the index of its first page with an event of an open session. Pages
   * that a snapshot covers are not looked at.
   */
  static Map<LaneId, Integer> firstPages(
      JobFolder folder,
      String scope,
      long completeThrough,
      Map<LaneId, List<Receipt>> pages,
      Predicate<Receipt> isInSnapshot)
      throws IOException {
    long[] open = {
      pages.values().stream()
          .flatMap(List::stream)
          .flatMap(page -> page.windows().stream())
          .mapToLong(Receipt.WindowCount::admitted)
          .sum()
    };
    Map<String, Long> finalUpTo = new HashMap<>();
    new Results(folder)
        .finalRows(
            row -> row.source().equals(scope),
            row -> {
              if (row.finalAt() <= completeThrough) {
                open[0] -= requireNonNull(row.onTime()).count() + row.lateCount();
                finalUpTo.merge(row.key(), row.end(), Math::max);
              }
            });
    PriorityQueue<Map.Entry<LaneId, Integer>> newestFirst =
        new PriorityQueue<>(
            Comparator.comparingLong(
                at -> -requireNonNull(pages.get(at.getKey())).get(at.getValue()).watermark()));
    pages.forEach((lane, own) -> newestFirst.add(Map.entry(lane, own.size() - 1)));
    List<SourceContext> sources = SourceContext.allOf(folder);
    Map<LaneId, Integer> firsts = new HashMap<>();
    while (open[0] > 0 && !newestFirst.isEmpty()) {
      Map.Entry<LaneId, Integer> at = newestFirst.remove();
      LaneId lane = at.getKey();
      int index = at.getValue();
      if (isInSnapshot.test(requireNonNull(pages.get(lane)).get(index))) {
        continue;
      }
      long before = open[0];
      try {
        forEachAdmitted(
            sources.get(lane.source()),
            requireNonNull(pages.get(lane)),
            index,
            (key, time) -> open[0] -= time >= finalUpTo.getOrDefault(key, Long.MIN_VALUE) ? 1 : 0);
      } catch (UserError changed) {
        // The lane's reader meets the same, and either refuses or accounts for the loss.
        firsts.put(lane, index);
        continue;
      }
      if (open[0] < before) {
        firsts.put(lane, index);
      }
      if (index > 0) {
        newestFirst.add(Map.entry(lane, index - 1));
      }
    }
    return firsts;
  }

  private static void forEachAdmitted(
      SourceContext source, List<Receipt> pages, int index, BiConsumer<String, Long> action)
      throws IOException {

    new Reread(
            source.sourceIndex(),
            List.of(pages.get(index)),
            index == 0 ? TimeRules.START_OF_TIME : pages.get(index - 1).watermark(),
            source.input().journal().read(source.source().name()))
        .read(
            source,
            block ->
                IntStream.range(0, block.size())
                    .filter(row -> block.verdictsOf(row).isCounted())
                    .forEach(
                        row -> action.accept(block.events().key(row), block.events().time(row))));
  }
}
