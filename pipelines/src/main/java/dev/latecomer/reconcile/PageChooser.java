package dev.latecomer.reconcile;

import dev.latecomer.lane.Reread;
import dev.latecomer.lane.SourceContext;
import dev.latecomer.row.Decision;
import dev.latecomer.row.LaneId;
import dev.latecomer.row.Receipt;
import dev.latecomer.store.Commit;
import dev.latecomer.store.JobFolder;
import dev.latecomer.store.Replacements;
import dev.latecomer.time.TimeRules;
import java.io.IOException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Finds the pages that had events for some windows, in runs that one reader can take.
 *
 * @param isBackfill also takes pages that had only too-late events, so that they are checked
 */
record PageChooser(Targets windows, boolean isBackfill, Replacements replacements) {
  private static final int PAGES_PER_TASK = 16;

  /** {@code futures} are the verdicts of the wall clock that only the audit knows of. */
  List<Reread> tasks(JobFolder folder, Map<LaneId, List<Receipt>> lanes, List<Decision> futures)
      throws IOException {
    List<Reread> tasks = new ArrayList<>();
    for (SourceContext source : SourceContext.allOf(folder)) {
      String name = source.source().name();
      List<Decision> decisions =
          Stream.concat(
                  source.input().journal().read(name).stream(),
                  futures.stream().filter(future -> future.source().equals(name)))
              .sorted(Comparator.comparingLong(Decision::sequence))
              .toList();
      lanes.forEach(
          (lane, pages) -> {
            if (lane.source() == source.sourceIndex() && lane.index() < Commit.FIRST_ADDED_LANE) {
              addTasks(source, pages, decisions, tasks);
            }
          });
    }
    return tasks;
  }

  private void addTasks(
      SourceContext source, List<Receipt> pages, List<Decision> decisions, List<Reread> tasks) {
    String scope = source.job().scopeOf(source.source().name());
    BitSet needed = new BitSet();
    IntStream.range(0, pages.size())
        .filter(i -> isNeeded(scope, pages.get(i)))
        .forEach(needed::set);
    // Files in arrival order are sorted whole for each task, so they get only one. Their pages all
    // start at the first of them.
    boolean isSorted =
        source.source().log().isEmpty() && source.source().fields().arrival() != null;
    for (int first = needed.nextSetBit(0); first >= 0; ) {
      int end = Math.min(needed.nextClearBit(first), first + PAGES_PER_TASK);
      for (int next = needed.nextSetBit(end);
          isSorted
              && next >= 0
              && pages.get(next).start().file() == pages.get(end - 1).start().file();
          next = needed.nextSetBit(end)) {
        end = next + 1;
      }
      List<Receipt> run = List.copyOf(pages.subList(first, end));
      List<Decision> own =
          decisions.stream()
              .filter(
                  decision ->
                      decision.laneIndex() == run.get(0).laneIndex()
                          && decision.sequence() >= run.get(0).from()
                          && decision.sequence() < run.get(run.size() - 1).to())
              .toList();
      tasks.add(
          new Reread(
              source.sourceIndex(),
              run,
              first == 0 ? TimeRules.START_OF_TIME : pages.get(first - 1).watermark(),
              own));
      first = needed.nextSetBit(end);
    }
  }

  private boolean isNeeded(String scope, Receipt page) {
    return !replacements.covers(page.source(), page.laneIndex(), page.from())
        && page.windows().stream()
            .anyMatch(
                window ->
                    (window.admitted() > 0 || isBackfill)
                        && windows.touches(scope, "", window.start(), window.end()));
  }
}
