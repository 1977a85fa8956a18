package dev.latecomer.monitor;

import dev.latecomer.row.LaneStatus;
import dev.latecomer.store.Status;
import dev.latecomer.time.TimeRules;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;

/** The metrics that come from a job's status and state. */
final class JobMetrics {
  private JobMetrics() {}

  static void write(Map<String, Status> statuses, long now, Exposition out) {
    List<LaneStatus> lanes =
        statuses.values().stream().flatMap(status -> status.lanes().stream()).toList();
    Map<String, ToLongFunction<LaneStatus>> verdicts =
        new TreeMap<>(
            Map.of(
                "on_time",
                lane -> lane.read() - lane.late() - lane.audited() - lane.filtered(),
                "filtered",
                LaneStatus::filtered,
                "late",
                LaneStatus::late,
                "too_late",
                LaneStatus::tooLate,
                "future",
                LaneStatus::future,
                "unreadable",
                LaneStatus::unreadable));
    out.metric("records_total", "Records read, by their worst verdict before deduplication.");
    lanes.stream()
        .collect(Collectors.groupingBy(LaneStatus::source, TreeMap::new, Collectors.toList()))
        .forEach(
            (source, own) ->
                verdicts.forEach(
                    (verdict, count) ->
                        out.sample(
                            own.stream().mapToLong(count).sum(),
                            "source",
                            source,
                            "verdict",
                            verdict)));
    out.metric("duplicates_total", "Retries that were audited.");
    statuses.forEach((scope, status) -> out.sample(status.duplicates(), "scope", scope));
    out.metric(
        "lane_watermark_lag_seconds", "How far the lane's watermark is behind the wall clock.");
    lanes.stream()
        .filter(lane -> lane.watermark() > TimeRules.START_OF_TIME)
        .forEach(
            lane ->
                out.sample(
                    (now - lane.watermark()) / 1000.0,
                    "source",
                    lane.source(),
                    "lane",
                    lane.name()));
    out.metric("lane_silent_seconds", "Time since the lane's last record.");
    lanes.forEach(
        lane ->
            out.sample(
                (now - lane.lastRecordAt()) / 1000.0,
                "source",
                lane.source(),
                "lane",
                lane.name()));
    out.metric("lane_idle", "1 if the lane is past its idle timeout.");
    lanes.forEach(
        lane -> out.sample(lane.idle() ? 1 : 0, "source", lane.source(), "lane", lane.name()));
    out.metric(
        "complete_through_seconds",
        "The watermark up to which results and audit are stored; 0 before the first.");
    statuses.forEach(
        (scope, status) ->
            out.sample(
                status.completeThrough() == TimeRules.START_OF_TIME
                    ? 0
                    : status.completeThrough() / 1000.0,
                "scope",
                scope));
    out.metric("finished", "1 once a bounded input has been read to its end.");
    statuses.forEach((scope, status) -> out.sample(status.isFinished() ? 1 : 0, "scope", scope));
  }

  static void write(JobState state, Exposition out) {
    out.metric("healthy", "1 if the job runs with no reader stalled, or has finished.")
        .sample(state.state().isHealthy() ? 1 : 0);
    out.metric("lane_backlog_records", "Records that wait in the lane, where its source can tell.");
    for (JobState.Lane lane : state.lanes()) {
      if (lane.backlog() != null) {
        out.sample(lane.backlog(), "source", lane.source(), "lane", lane.lane());
      }
    }
    out.metric(
        "checkpoint_age_seconds",
        "Time since Flink's newest checkpoint in the folder, if it has one.");
    if (state.lastCheckpoint() != null) {
      out.sample(
          Math.max(0, Duration.between(state.lastCheckpoint(), state.at()).toMillis()) / 1000.0);
    }
    out.metric(
            "sink_refusals_total",
            "Writes that a sink would not take, which are kept in the folder.")
        .sample(state.refused());
  }
}
