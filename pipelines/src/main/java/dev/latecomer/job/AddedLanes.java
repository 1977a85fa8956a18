package dev.latecomer.job;

import dev.latecomer.config.JobSpec;
import dev.latecomer.connector.Input;
import dev.latecomer.connector.LaneStart;
import dev.latecomer.row.Decision;
import dev.latecomer.store.JobFolder;
import dev.latecomer.store.Manifest;
import dev.latecomer.store.SourcePlan;
import dev.latecomer.store.progress.Journal;
import dev.latecomer.store.snapshot.Snapshot;
import dev.latecomer.time.TimeRules;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/**
 * Takes lanes that have appeared into a stream. Readers share out their lanes when a pipeline
 * starts, so the stream stops at a snapshot and goes on from there with a larger plan.
 */
final class AddedLanes {
  private final Manifest manifest;
  private final List<Decision> starts = new ArrayList<>();
  private final List<String> notes = new ArrayList<>();

  /** The folder is at this snapshot. */
  AddedLanes(JobSpec job, Manifest before, Snapshot snapshot, String root) {
    List<SourcePlan> plans = new ArrayList<>();
    for (SourcePlan plan : before.sources()) {
      Input input = new Input(job.source(plan.name()), plan, root);
      SourcePlan grown =
          input.source().isBounded() ? plan : input.connector().withAddedLanes(input);
      plans.add(grown);
      if (!grown.equals(plan)) {
        List<LaneStart> lanes = input.connector().lanes(new Input(input.source(), grown, root));
        // No lower than the job's own, so that no final window reopens.
        long watermark =
            Math.max(
                snapshot.scope(job.scopeOf(plan.name())).completeThrough(),
                snapshot.lanesOf(plan.name()).values().stream()
                    .mapToLong(lane -> lane.status().watermark())
                    .min()
                    .orElse(TimeRules.START_OF_TIME));
        for (int i = input.connector().lanes(input).size(); i < lanes.size(); i++) {
          starts.add(new Decision(Decision.Kind.RAISED, plan.name(), i, 0, watermark, null));
          notes.add(
              "Also reading lane "
                  + lanes.get(i).name()
                  + ", which was added"
                  + (watermark == TimeRules.START_OF_TIME
                      ? "."
                      : ", from the watermark " + Instant.ofEpochMilli(watermark) + "."));
        }
      }
    }
    manifest = starts.isEmpty() ? before : before.with(plans);
  }

  Manifest manifest() {
    return manifest;
  }

  /** It must come before the folder takes the manifest. */
  void journalStarts(JobFolder folder, Consumer<String> say) throws IOException {
    new Journal(folder.storage()).write(starts);
    notes.forEach(say);
  }
}
