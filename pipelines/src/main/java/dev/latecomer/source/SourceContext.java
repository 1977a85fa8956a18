package dev.latecomer.source;

import dev.latecomer.config.JobSpec;
import dev.latecomer.config.SourceSpec;
import dev.latecomer.format.InputFile;
import dev.latecomer.row.Cursor;
import dev.latecomer.row.Decision;
import dev.latecomer.store.JobFolder;
import dev.latecomer.store.SourcePlan;
import dev.latecomer.store.progress.Journal;
import dev.latecomer.store.sort.SpillSorter;
import dev.latecomer.store.storage.Storage;
import java.io.IOException;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.stream.IntStream;
import org.apache.beam.sdk.options.PipelineOptions;

/** One source of a job, with all that its readers need to know. */
public record SourceContext(
    JobSpec job, int sourceIndex, SourcePlan plan, String folder, Rewind rewind)
    implements Serializable {
  public SourceContext(JobSpec job, int sourceIndex, SourcePlan plan, String folder) {
    this(job, sourceIndex, plan, folder, Rewind.NONE);
  }

  public static List<SourceContext> allOf(JobFolder folder) {
    return IntStream.range(0, folder.job().sources().size())
        .mapToObj(
            i ->
                new SourceContext(
                    folder.job(),
                    i,
                    folder.manifest().sources().get(i),
                    InputFiles.absolute(folder.root())))
        .toList();
  }

  public SourceSpec source() {
    return job.sources().get(sourceIndex);
  }

  public int laneCount() {
    return startingStates().size();
  }

  public List<String> laneNames() {
    return startingStates().stream().map(lane -> lane.status().name()).toList();
  }

  /** All the records of one lane of a bounded source. */
  public Readings wholeLane(int index) {
    return plan.topic() != null
        ? new TopicReadings(this, index, plan.topic().partitions().get(index).start())
        : fileLane(index, Cursor.START, 0);
  }

  /** Whether windows of a stream wait for more than one lane, so that one can hold them back. */
  boolean hasCompany() {
    return !job.isBounded()
        && ((!job.perSource() && job.sources().size() > 1)
            || (plan.topic() != null && plan.topic().partitions().size() > 1));
  }

  /** Where each lane starts when the runner has no checkpoint of it. */
  List<LaneState> startingStates() {
    return firstStates().stream()
        .map(first -> rewind.stateOf(plan.name(), first.status().index()).orElse(first))
        .toList();
  }

  private List<LaneState> firstStates() {
    List<LaneState> states = new ArrayList<>();
    if (plan.topic() != null) {
      for (SourcePlan.Offsets partition : plan.topic().partitions()) {
        states.add(
            LaneState.fresh(
                plan.name(),
                states.size(),
                source().topic().orElseThrow().name() + "-" + states.size(),
                new Cursor(0, partition.start(), 0)));
      }
      return states;
    }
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

  Feed open(List<LaneState> states, PipelineOptions options, long now) throws IOException {
    if (!job.isStream()) {
      return new FileFeed(this, states, now);
    }
    List<Decision> decisions = journal().read(plan.name());
    SourceCheck.run(this, states, decisions);
    Feed feed =
        source().stream() == null
            ? new FileFeed(this, states, now)
            : plan.topic() != null
                ? new KafkaFeed(this, states, options, now)
                : new WatchFeed(this, states.get(0), now);
    feed.lanes().forEach(lane -> lane.follow(decisions));
    return feed;
  }

  Optional<IdleLanes> idleLanes() {
    boolean othersWait = !job.perSource() && job.sources().size() > 1;
    return source()
        .idleTimeout()
        .map(
            timeout ->
                new IdleLanes(
                    timeout,
                    othersWait
                        ? OptionalLong.of(source().watermarkDelay().plus(timeout).toMillis())
                        : OptionalLong.empty()));
  }

  public Journal journal() {
    return new Journal(Storage.at(folder));
  }

  /** One lane's records in the order in which the job judges them. */
  public Readings fileLane(int index, Cursor from, long alreadyRead) {
    List<List<InputFile>> lanes = FileReadings.lanes(source(), plan.files());
    Readings inFileOrder = new FileReadings(lanes.get(index), source(), plan.formats(), from);
    if (lanes.size() < Runtime.getRuntime().availableProcessors()) {
      inFileOrder = new ReadAhead(inFileOrder);
    }
    return source().fields().arrival() == null
        ? inFileOrder
        : new ArrivalOrder(inFileOrder, alreadyRead, SpillSorter.DEFAULT_BUDGET / lanes.size());
  }
}
