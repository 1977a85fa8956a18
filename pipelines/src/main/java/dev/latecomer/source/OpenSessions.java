package dev.latecomer.source;

import static java.util.Objects.requireNonNull;

import dev.latecomer.event.LaneEvent;
import dev.latecomer.problem.UserError;
import dev.latecomer.row.LaneId;
import dev.latecomer.row.Receipt;
import dev.latecomer.store.JobFolder;
import dev.latecomer.store.result.Results;
import dev.latecomer.time.Stamped;
import dev.latecomer.time.TimeRules;
import dev.latecomer.time.Verdict;
import dev.latecomer.window.WindowAssigner;
import dev.latecomer.window.WindowPolicy;
import java.io.IOException;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.function.Consumer;
import org.apache.beam.sdk.values.KV;

/**
 * Finds where the sessions that are still open began. They have no final row and receipts have no
 * keys, so pages are read backwards until all the events that are in no final row have been met.
 */
final class OpenSessions {
  private OpenSessions() {}

  /** For each lane that has any, the index of its first page with an event of an open session. */
  static Map<LaneId, Integer> firstPages(
      JobFolder folder, String scope, long completeThrough, Map<LaneId, List<Receipt>> pages)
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
      long before = open[0];
      try {
        forEachAdmitted(
            sources.get(lane.source()),
            requireNonNull(pages.get(lane)),
            index,
            event ->
                open[0] -=
                    event.eventMillis()
                            >= finalUpTo.getOrDefault(event.value().getKey(), Long.MIN_VALUE)
                        ? 1
                        : 0);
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
      SourceContext source,
      List<Receipt> pages,
      int index,
      Consumer<Stamped<KV<String, LaneEvent>>> action)
      throws IOException {
    WindowPolicy policy = source.job().policy();
    WindowAssigner assigner = policy.newAssigner();
    new Reread(
            source.sourceIndex(),
            List.of(pages.get(index)),
            index == 0 ? TimeRules.START_OF_TIME : pages.get(index - 1).watermark(),
            source.journal().read(source.source().name()))
        .read(
            source,
            events ->
                events.stream()
                    .filter(
                        event ->
                            policy.judge(
                                    assigner.windowsOf(event, event.eventMillis()).get(0),
                                    event.eventMillis(),
                                    event.watermarkMillis())
                                != Verdict.TOO_LATE)
                    .forEach(action));
  }
}
