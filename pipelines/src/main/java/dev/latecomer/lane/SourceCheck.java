package dev.latecomer.lane;

import dev.latecomer.connector.Connector;
import dev.latecomer.problem.UserError;
import dev.latecomer.row.Decision;
import dev.latecomer.row.LaneId;
import dev.latecomer.row.Receipt;
import dev.latecomer.store.Commit;
import dev.latecomer.store.JobFolder;
import dev.latecomer.store.progress.Receipts;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Makes sure, before a reader goes on, that what it is about to read for the second time is what
 * the folder's receipts say. Otherwise rows from two different logs would be mixed in one folder.
 */
final class SourceCheck {
  private SourceCheck() {}

  /** Returns how many of each lane's records the folder has counted. */
  static Map<Integer, Long> run(
      SourceContext context, List<LaneState> states, List<Decision> decisions) throws IOException {
    Map<LaneId, List<Receipt>> stored = Receipts.byLane(JobFolder.open(context.folder()));
    Connector connector = context.input().connector();
    Set<Integer> expired =
        connector.expired(
            context.input(),
            states.stream()
                .collect(Collectors.toMap(state -> state.status().index(), LaneState::cursor)));
    Map<Integer, Long> counted = new HashMap<>();
    stored.forEach(
        (lane, pages) -> {
          if (lane.source() == context.sourceIndex() && lane.index() < Commit.FIRST_ADDED_LANE) {
            pages.forEach(page -> counted.merge(lane.index(), page.to(), Math::max));
          }
        });
    for (LaneState state : states) {
      int index = state.status().index();
      counted.merge(index, state.status().read(), Math::max);
      List<Receipt> pages =
          Rewind.unbroken(stored.getOrDefault(new LaneId(context.sourceIndex(), index), List.of()));
      List<Receipt> ahead = pages.stream().filter(page -> page.to() > state.page().to()).toList();
      // What retention took cannot be put back. The reader goes on, and its receipt tells of the
      // loss.
      boolean hasLoss =
          pages.stream().anyMatch(page -> page.lostOffsets() > 0) || expired.contains(index);
      if (!ahead.isEmpty() && !hasLoss) {
        try {
          new Reread(context.sourceIndex(), ahead, state.status().watermark(), decisions)
              .read(context, state, events -> {});
        } catch (UserError e) {
          throw new UserError(
              "the job cannot go on, because "
                  + e.getMessage()
                  + ". "
                  + connector.adviceIfChanged()
                  + " start again with --overwrite or in another folder",
              e);
        }
      }
    }
    return counted;
  }
}
