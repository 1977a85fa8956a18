package dev.latecomer.source;

import dev.latecomer.config.JobSpec;
import dev.latecomer.config.SourceSpec;
import dev.latecomer.format.InputFile;
import dev.latecomer.row.Cursor;
import dev.latecomer.store.SourcePlan;
import dev.latecomer.store.SpillSorter;
import java.io.IOException;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;

/** One source of a job, with all that its readers need to know. */
public record SourceContext(JobSpec job, int sourceIndex, SourcePlan plan, String folder)
    implements Serializable {

  public SourceSpec source() {
    return job.sources().get(sourceIndex);
  }

  public int laneCount() {
    return startingStates().size();
  }

  List<LaneState> startingStates() {
    List<LaneState> states = new ArrayList<>();
    for (List<InputFile> files : FileReadings.lanes(source(), plan.files())) {
      states.add(
          LaneState.fresh(
              plan.name(),
              states.size(),
              files.size() == 1 ? files.get(0).name() : "files",
              Cursor.START));
    }
    return states;
  }

  Feed open(List<LaneState> states, long now) throws IOException {
    return new FileFeed(this, states, now);
  }

  /** One lane's records in the order in which the job judges them. */
  public Readings fileLane(int index, Cursor from, long alreadyRead) {
    List<List<InputFile>> lanes = FileReadings.lanes(source(), plan.files());
    Readings inFileOrder = new FileReadings(lanes.get(index), source(), plan.formats(), from);
    return source().fields().arrival() == null
        ? inFileOrder
        : new ArrivalOrder(inFileOrder, alreadyRead, SpillSorter.DEFAULT_BUDGET / lanes.size());
  }
}
