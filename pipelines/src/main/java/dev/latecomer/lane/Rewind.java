package dev.latecomer.lane;

import static java.util.Objects.requireNonNull;

import dev.latecomer.config.JobSpec;
import dev.latecomer.config.SourceSpec;
import dev.latecomer.row.AuditRecord;
import dev.latecomer.row.Decision;
import dev.latecomer.row.LaneId;
import dev.latecomer.row.Reason;
import dev.latecomer.row.Receipt;
import dev.latecomer.store.JobFolder;
import dev.latecomer.store.Status;
import dev.latecomer.store.audit.Audit;
import dev.latecomer.store.audit.BriefAuditRecord;
import dev.latecomer.store.progress.Journal;
import dev.latecomer.store.progress.Receipts;
import dev.latecomer.time.TimeRules;
import dev.latecomer.window.WindowPolicy;
import java.io.IOException;
import java.io.Serializable;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * How a stream goes on when its runner has no checkpoint to restore. Each lane goes back to the
 * first page that bears on an open window. Windows that were final get only a part of their events
 * that way, so nothing more is stored for them.
 *
 * @param statuses for each scope, what the folder held when the lanes were rewound
 */
public record Rewind(Map<String, Status> statuses, List<LaneState> lanes) implements Serializable {
  /** That of a job which starts at the beginning. */
  public static final Rewind NONE = new Rewind(Map.of(), List.of());

  private static final String NOTE = "rewind";

  /** The last one, which also holds for every checkpoint that was taken after it. */
  public static Rewind stored(JobFolder folder) throws IOException {
    return JobFolder.readStatusFile(folder.storage(), NOTE, Rewind.class).orElse(NONE);
  }

  public void store(JobFolder folder) throws IOException {
    JobFolder.writeStatusFile(folder.storage(), NOTE, this);
  }

  public static Rewind of(JobFolder folder) throws IOException {
    JobSpec job = folder.job();
    Map<String, Status> stored = folder.statuses();
    Map<String, Long> duplicates = readAudit(folder, stored);
    Map<LaneId, List<Receipt>> receipts = Receipts.byLane(folder);
    List<SourceContext> sources = SourceContext.allOf(folder);
    Map<String, Status> statuses = new HashMap<>();
    List<LaneState> lanes = new ArrayList<>();
    for (String scope : job.scopes()) {
      Status status = requireNonNull(stored.get(scope));
      Map<LaneId, List<Receipt>> pages = new LinkedHashMap<>(receipts);
      pages.replaceAll((lane, all) -> unbroken(all));
      pages
          .entrySet()
          .removeIf(
              lane ->
                  lane.getValue().isEmpty()
                      || !job.scopeOf(lane.getValue().get(0).source()).equals(scope));
      Map<LaneId, Integer> starts = new LinkedHashMap<>();
      pages.forEach(
          (lane, own) ->
              starts.put(lane, firstOpenPage(job.policy(), own, status.completeThrough())));
      if (job.policy().isSessions() && status.completeThrough() > TimeRules.START_OF_TIME) {
        OpenSessions.firstPages(folder, scope, status.completeThrough(), pages)
            .forEach((lane, page) -> starts.merge(lane, page, Math::min));
      }
      List<LaneState> own =
          starts.entrySet().stream()
              .map(
                  start ->
                      stateAt(
                          sources.get(start.getKey().source()),
                          requireNonNull(pages.get(start.getKey())),
                          start.getValue(),
                          status))
              .toList();
      lanes.addAll(own);
      statuses.put(
          scope,
          new Status(
              status.completeThrough(),
              own.stream().map(LaneState::status).toList(),
              duplicates.getOrDefault(scope, 0L),
              status.updatedAt()));
    }
    return new Rewind(statuses, lanes);
  }

  /** What a scope's status starts from. */
  public Status statusOf(String scope) {
    return statuses.getOrDefault(scope, Status.NOT_STARTED);
  }

  /**
   * Whether the folder was known to hold an audit record when it was complete through this time.
   */
  public static boolean isStored(AuditRecord record, WindowPolicy policy, long completeThrough) {
    return record.reason() == Reason.DUPLICATE
        ? isFinal(record.windowEnd(), policy, completeThrough)
        : record.watermark() != null && record.watermark().toEpochMilli() < completeThrough;
  }

  private static boolean isFinal(
      @Nullable Instant windowEnd, WindowPolicy policy, long completeThrough) {
    return TimeRules.expiry(
            requireNonNull(windowEnd).toEpochMilli(), policy.allowedLateness().getMillis())
        <= completeThrough;
  }

  Optional<LaneState> stateOf(String source, int index) {
    return lanes.stream()
        .filter(lane -> lane.status().source().equals(source) && lane.status().index() == index)
        .findFirst();
  }

  /** A lane's pages up to the first that a stopped job had yet to store whole. */
  static List<Receipt> unbroken(List<Receipt> pages) {
    int count = 0;
    while (count < pages.size()
        && pages.get(count).from() == (count == 0 ? 0 : pages.get(count - 1).to())) {
      count++;
    }
    return pages.subList(0, count);
  }

  private static int firstOpenPage(WindowPolicy policy, List<Receipt> pages, long completeThrough) {
    long lateness = policy.allowedLateness().getMillis();
    return IntStream.range(0, pages.size())
        .filter(
            i ->
                pages.get(i).watermark() >= completeThrough
                    || pages.get(i).windows().stream()
                        .anyMatch(
                            window ->
                                window.admitted() > 0
                                    && TimeRules.expiry(window.end(), lateness) > completeThrough))
        .findFirst()
        .orElse(pages.size() - 1);
  }

  private static LaneState stateAt(
      SourceContext source, List<Receipt> pages, int index, Status status) {
    Receipt page = pages.get(index);
    LaneState state =
        LaneState.at(
            page.source(),
            page.laneIndex(),
            source.lanes().get(page.laneIndex()).name(),
            page.start(),
            page.from(),
            index == 0 ? TimeRules.START_OF_TIME : pages.get(index - 1).watermark());
    return status.lanes().stream()
        .filter(lane -> lane.source().equals(page.source()) && lane.index() == page.laneIndex())
        .findFirst()
        .map(state::countedAs)
        .orElse(state);
  }

  /**
   * Returns each scope's duplicates in final windows. It also journals any future verdict that only
   * the audit knows of, which a later clock would not give again.
   */
  private static Map<String, Long> readAudit(JobFolder folder, Map<String, Status> statuses)
      throws IOException {
    Journal journal = new Journal(folder.storage());
    Set<Decision> journalled = new HashSet<>();
    for (SourceSpec source : folder.job().sources()) {
      journalled.addAll(journal.read(source.name()));
    }
    List<Decision> futures = new ArrayList<>();
    Map<String, Long> duplicates = new HashMap<>();
    Audit.readBriefly(
        folder,
        entry -> {
          BriefAuditRecord record = entry.record();
          String scope = folder.job().scopeOf(record.source());
          Decision future = Decision.future(record.source(), record.laneIndex(), record.sequence());
          if (record.reason() == Reason.FUTURE && !journalled.contains(future)) {
            futures.add(future);
          } else if (record.reason() == Reason.DUPLICATE
              && isFinal(
                  record.windowEnd(),
                  folder.job().policy(),
                  requireNonNull(statuses.get(scope)).completeThrough())) {
            duplicates.merge(scope, 1L, Long::sum);
          }
        });
    journal.write(futures);
    return duplicates;
  }
}
