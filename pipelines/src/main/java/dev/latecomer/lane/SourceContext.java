package dev.latecomer.lane;

import dev.latecomer.config.JobSpec;
import dev.latecomer.config.Mode;
import dev.latecomer.config.SourceSpec;
import dev.latecomer.connector.Input;
import dev.latecomer.connector.LaneStart;
import dev.latecomer.connector.SourceReader;
import dev.latecomer.connector.file.InputFiles;
import dev.latecomer.row.Decision;
import dev.latecomer.row.Receipt;
import dev.latecomer.storage.Storage;
import dev.latecomer.store.JobFolder;
import dev.latecomer.store.SourcePlan;
import dev.latecomer.store.lookup.StoredTables;
import dev.latecomer.store.lookup.TablesNote;
import dev.latecomer.time.TimeRules;
import java.io.IOException;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * One source of a job, with all that its readers need to know.
 *
 * @param clockBefore the last clock of the job's earlier runs
 */
public record SourceContext(
    JobSpec job,
    int sourceIndex,
    SourcePlan plan,
    String folder,
    Rewind rewind,
    @Nullable Cutting cutting,
    long clockBefore)
    implements Serializable {
  public SourceContext(JobSpec job, int sourceIndex, SourcePlan plan, String folder) {
    this(job, sourceIndex, plan, folder, Rewind.NONE, null, TimeRules.START_OF_TIME);
  }

  /** The source with the settings that judged a page. */
  SourceContext inForceAt(Receipt page) {
    return new SourceContext(
        job.inForceAt(page.source(), page.laneIndex(), page.from()), sourceIndex, plan, folder);
  }

  public static List<SourceContext> allOf(JobFolder folder) {
    JobSpec job = folder.job().joining(StoredTables.in(folder.root()));
    return IntStream.range(0, folder.manifest().sources().size())
        .mapToObj(
            i ->
                new SourceContext(
                    job, i, folder.manifest().sources().get(i), InputFiles.absolute(folder.root())))
        .toList();
  }

  /** Warnings of the records that a job's plans leave out. */
  public static List<String> leftOut(JobFolder folder) {
    return allOf(folder).stream()
        .map(SourceContext::input)
        .flatMap(input -> input.connector().leftOut(input).stream())
        .toList();
  }

  public SourceSpec source() {
    return job.sources().get(sourceIndex);
  }

  public Input input() {
    return new Input(source(), plan, folder);
  }

  public List<LaneStart> lanes() {
    return input().connector().lanes(input());
  }

  /** Whether windows of a stream wait for more than one lane, so that one can hold them back. */
  boolean hasCompany() {
    return !job.mode().ends()
        && (sharesWindows() || lanes().size() > 1 || input().connector().hasSuccessors());
  }

  /** Whether other sources count in the same windows. */
  boolean sharesWindows() {
    return !job.perSource() && job.sources().size() > 1;
  }

  /** Where each lane starts when the runner has no checkpoint of it. */
  List<LaneState> startingStates() {
    List<LaneStart> lanes = lanes();
    Map<Integer, LaneState> states = new TreeMap<>();
    for (int i = 0; i < lanes.size(); i++) {
      states.put(i, LaneState.fresh(plan.name(), i, lanes.get(i).name(), lanes.get(i).cursor()));
    }
    rewind.lanes().stream()
        .filter(lane -> lane.status().source().equals(plan.name()))
        .forEach(lane -> states.put(lane.status().index(), lane));
    return List.copyOf(states.values());
  }

  OpenLanes open(List<LaneState> states, long now) throws IOException {
    List<Lane> lanes =
        new ArrayList<>(states.stream().map(state -> new Lane(this, state, now)).toList());
    List<Decision> decisions =
        job.mode().resumes() ? input().journal().read(plan.name()) : List.of();
    // An incremental run starts at a snapshot, and nothing is stored beyond that.
    Map<Integer, Long> stored =
        job.mode().commitsAsItGoes() ? SourceCheck.run(this, states, decisions) : Map.of();
    lanes.forEach(lane -> lane.follow(decisions));
    LaneCutter cutter =
        cutting == null ? null : new LaneCutter(cutting, source(), lanes, stored, heldAfter());
    SourceReader reader = input().connector().follow(input(), List.copyOf(lanes));
    Succession succession = new Succession(this, lanes, reader, cutter, decisions);
    succession.begin(now);
    Peers peers = new Peers(this, lanes);
    return new OpenLanes(
        lanes,
        reader,
        cutter,
        succession,
        peers,
        new Alignment(lanes, reader, peers),
        new Pulse(this, lanes, reader, peers));
  }

  private long heldAfter() throws IOException {
    Optional<TablesNote.Hold> hold =
        job.hasLookups() && !job.mode().ends()
            ? TablesNote.holdIn(Storage.at(folder))
            : Optional.empty();
    return hold.map(found -> found.after().toEpochMilli()).orElse(Long.MAX_VALUE);
  }

  /** An incremental run settles which lanes are idle before it starts. */
  Optional<IdleLanes> idleLanes() {

    return source()
        .idleTimeout()
        .filter(timeout -> job.mode() != Mode.INCREMENTAL)
        .map(
            timeout ->
                new IdleLanes(
                    timeout,
                    sharesWindows()
                        ? OptionalLong.of(source().watermarkDelay().plus(timeout).toMillis())
                        : OptionalLong.empty()));
  }
}
