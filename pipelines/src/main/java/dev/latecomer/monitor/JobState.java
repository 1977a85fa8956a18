package dev.latecomer.monitor;

import static java.util.Objects.requireNonNull;

import dev.latecomer.config.Durations;
import dev.latecomer.config.JobSpec;
import dev.latecomer.config.SourceSpec;
import dev.latecomer.problem.Words;
import dev.latecomer.row.LaneStatus;
import dev.latecomer.row.Reason;
import dev.latecomer.sink.Refusals;
import dev.latecomer.store.JobFolder;
import dev.latecomer.store.Status;
import dev.latecomer.store.lookup.TablesNote;
import dev.latecomer.store.progress.FileNotices;
import dev.latecomer.store.progress.Heartbeat;
import dev.latecomer.store.progress.SavedCheckpoint;
import dev.latecomer.store.snapshot.Snapshot;
import dev.latecomer.store.transaction.LastReconcile;
import dev.latecomer.time.TimeRules;
import java.io.IOException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * How a job stands at one moment, by its folder and its sources.
 *
 * @param completeThrough the lowest of its completeness markers, unless that is no time
 * @param backlog the records that wait in all lanes, if each can tell
 * @param holdsBack a sentence for each lane that keeps windows open, and for lookup tables that do
 * @param lastCheckpoint Flink's newest in the folder, if it is newer than the last snapshot
 * @param pending the audit records that are neither reconciled nor dismissed, by reason
 * @param refused the writes that sinks would not take
 */
public record JobState(
    boolean running,
    Liveness state,
    Instant at,
    @Nullable Instant completeThrough,
    @Nullable Long backlog,
    List<Lane> lanes,
    List<String> holdsBack,
    @Nullable Instant lastCheckpoint,
    @Nullable Instant lastSnapshot,
    @Nullable Instant lastReconcile,
    Map<String, Long> pending,
    long refused,
    List<String> warnings) {

  /**
   * One lane. Its watermark is null before its first event, and its backlog if the source cannot
   * tell.
   */
  public record Lane(
      String source,
      String lane,
      long read,
      @Nullable Instant watermark,
      @Nullable Long backlog,
      long silentMs,
      boolean idle,
      boolean ended) {}

  public static JobState read(JobFolder folder) throws IOException {
    return read(folder, false, LaneBacklogs.ask(folder), new PendingAudit());
  }

  static JobState read(
      JobFolder folder, boolean runsHere, LaneBacklogs backlogs, PendingAudit audit)
      throws IOException {
    long now = System.currentTimeMillis();
    Liveness state = Liveness.of(folder, runsHere, now);
    Map<String, Status> statuses = folder.progress();
    List<Lane> lanes =
        Status.lanesOf(statuses).stream()
            .sorted(
                Comparator.comparingLong(LaneStatus::promise)
                    .thenComparing(LaneStatus::source)
                    .thenComparingInt(LaneStatus::index))
            .map(
                lane ->
                    new Lane(
                        lane.source(),
                        lane.name(),
                        lane.read(),
                        timeOf(lane.watermark()),
                        backlogs.of(lane),
                        Math.max(0, now - lane.lastRecordAt()),
                        lane.idle(),
                        lane.ended()))
            .toList();
    Snapshot snapshot = folder.snapshot();

    List<String> warnings = new ArrayList<>(backlogs.warnings());
    warnings.addAll(readersWarnings(folder, now));
    for (SourceSpec source : folder.job().sources()) {
      warnings.addAll(FileNotices.read(folder.storage(), source.name()).unread());
    }
    warnings.addAll(Refusals.describe(folder));
    Map<String, Long> pending = audit.counts(folder, now);
    List<String> holdsBack = new ArrayList<>();
    statuses
        .values()
        .forEach(
            status ->
                holder(status.lanes(), folder.job(), backlogs, now).ifPresent(holdsBack::add));
    if (state.isRunning() && folder.job().hasLookups()) {
      TablesNote.holdIn(folder.storage()).map(JobState::describe).ifPresent(holdsBack::add);
    }
    long unmatched = pending.getOrDefault(Reason.UNMATCHED.toString(), 0L);
    if (unmatched > 0) {
      holdsBack.add(
          "A lookup table holds back %s, whose windows are short until the rows come. For the keys: latecomer audit %s --pending"
              .formatted(Words.count(unmatched, "unmatched record"), Words.shell(folder.root())));
    }
    return new JobState(
        state.isRunning(),
        state,
        Instant.ofEpochMilli(now),
        timeOf(statuses.values().stream().mapToLong(Status::completeThrough).min().orElseThrow()),
        lanes.isEmpty() || lanes.stream().anyMatch(lane -> lane.backlog() == null)
            ? null
            : Long.valueOf(lanes.stream().mapToLong(lane -> requireNonNull(lane.backlog())).sum()),
        lanes,
        holdsBack,
        folder
            .storage()
            .localPath()
            .flatMap(SavedCheckpoint::newestIn)
            .map(SavedCheckpoint::writtenAt)
            .filter(snapshot.at()::isBefore)
            .orElse(null),
        snapshot.number() == 0 ? null : snapshot.at(),
        LastReconcile.read(folder.storage()).map(LastReconcile::at).orElse(null),
        pending,
        Refusals.count(folder.storage()),
        warnings);
  }

  private static String describe(TablesNote.Hold hold) {
    return "Lookup %s keeps changing, and holds back every window that ends after %s until its next rows are taken in."
        .formatted(
            String.join(" and ", hold.lookups()), hold.after().truncatedTo(ChronoUnit.SECONDS));
  }

  /** What the readers have lately said that they cannot do. */
  static List<String> readersWarnings(JobFolder folder, long now) throws IOException {
    return Heartbeat.readAll(folder.storage()).stream()
        .filter(
            beat -> now - beat.atMillis() < 3 * Heartbeat.EVERY_MILLIS && !beat.warning().isEmpty())
        .map(Heartbeat::warning)
        .distinct()
        .toList();
  }

  /** The slowest of a scope's lanes, if a window would close without it. */
  private static Optional<String> holder(
      List<LaneStatus> lanes, JobSpec job, LaneBacklogs backlogs, long now) {
    return lanes.stream()
        .filter(lane -> !lane.ended())
        .min(Comparator.comparingLong(LaneStatus::watermark))
        .filter(
            lane ->
                lanes.stream()
                    .anyMatch(other -> SilentLane.wouldClose(other, lane.watermark(), job)))
        .map(
            lane -> {
              String name = "Lane " + lane.name() + " of source " + lane.source();
              String cause = causeOfHold(lane, backlogs.of(lane), job, now);
              return name + " " + SilentLane.holdsBack(lane.watermark()) + ". " + cause + ".";
            });
  }

  private static String causeOfHold(
      LaneStatus lane, @Nullable Long waiting, JobSpec job, long now) {
    if (waiting != null && waiting > 0) {
      return "It has " + Words.count(waiting, "record") + " still to read";
    }
    String silence = Durations.roughly(Math.max(0, now - lane.lastRecordAt()) / 1000 * 1000);
    boolean couldIdle = waiting != null && job.source(lane.source()).idleTimeout().isEmpty();
    return (lane.read() == 0 ? "It has had no record" : "Its last record was " + silence + " ago")
        + (couldIdle ? ", and none is waiting; --idleTimeout would go on without it" : "");
  }

  private static @Nullable Instant timeOf(long watermark) {
    return watermark == TimeRules.START_OF_TIME || watermark == TimeRules.END_OF_TIME
        ? null
        : Instant.ofEpochMilli(watermark);
  }
}
