package dev.latecomer.source;

import dev.latecomer.problem.UserError;
import dev.latecomer.row.Decision;
import dev.latecomer.row.LaneId;
import dev.latecomer.row.Receipt;
import dev.latecomer.store.JobFolder;
import dev.latecomer.store.SourcePlan;
import dev.latecomer.store.progress.Receipts;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.errors.TimeoutException;

/**
 * Makes sure, before a reader goes on, that what it is about to read for the second time is what
 * the folder's receipts say. Otherwise rows from two different logs would be mixed in one folder.
 */
final class SourceCheck {
  private SourceCheck() {}

  static void run(SourceContext context, List<LaneState> states, List<Decision> decisions)
      throws IOException {
    Map<LaneId, List<Receipt>> stored = Receipts.byLane(JobFolder.open(context.folder()));
    List<Long> oldest = oldestOffsets(context);
    for (LaneState state : states) {
      int index = state.status().index();
      List<Receipt> pages =
          Rewind.unbroken(stored.getOrDefault(new LaneId(context.sourceIndex(), index), List.of()));
      List<Receipt> ahead = pages.stream().filter(page -> page.to() > state.page().to()).toList();
      // What retention took cannot be put back. The reader goes on, and its receipt tells of the
      // loss.
      boolean hasLoss =
          pages.stream().anyMatch(page -> page.lostOffsets() > 0)
              || (!oldest.isEmpty() && state.cursor().offset() < oldest.get(index));
      if (!ahead.isEmpty() && !hasLoss) {
        try {
          new Reread(context.sourceIndex(), ahead, state.status().watermark(), decisions)
              .read(context, state, events -> {});
        } catch (UserError e) {
          throw new UserError(
              "the job cannot go on, because "
                  + e.getMessage()
                  + (oldest.isEmpty()
                      ? ". Put the input back as it was, or"
                      : ". If compaction removed them, raise the topic's min.compaction.lag.ms,"
                          + " and")
                  + " start again with --overwrite or in another folder",
              e);
        }
      }
    }
  }

  /** None for files. */
  private static List<Long> oldestOffsets(SourceContext context) throws IOException {
    SourcePlan.TopicPlan topic = context.plan().topic();
    if (topic == null) {
      return List.of();
    }
    try (TopicClient client = new TopicClient(context.source().topic().orElseThrow())) {
      client.requireId(topic.id());
      return client.offsetsAt("earliest");
    } catch (UserError e) {
      // A runner tries again after an IOException, and the broker may be back by then.
      if (e.getCause() instanceof TimeoutException) {
        throw new IOException(e.getMessage(), e.getCause());
      }
      throw e;
    }
  }
}
