package dev.latecomer.story;

import static java.util.Objects.requireNonNull;

import dev.latecomer.aggregate.Timing;
import dev.latecomer.config.JobSpec;
import dev.latecomer.measure.Totals;
import dev.latecomer.row.KeptEvent;
import dev.latecomer.row.OpenWindow;
import dev.latecomer.row.Reason;
import dev.latecomer.row.Resolution;
import dev.latecomer.row.ResultRow;
import dev.latecomer.row.Span;
import dev.latecomer.row.Superseded;
import dev.latecomer.store.Replacements;
import dev.latecomer.version.Version;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BinaryOperator;
import org.jspecify.annotations.Nullable;

/** All that the folder holds about one key and window. */
final class Sources {
  final String scope;
  final String key;
  final Span window;

  /** The job's own newest row. */
  @Nullable ResultRow own;

  /** Oldest first. */
  final List<ResultRow> restated = new ArrayList<>();

  private final JobSpec job;
  private final Replacements replacements;
  private final Map<KeptEvent.Place, Step> byRecord = new LinkedHashMap<>();
  private final List<Superseded> removals = new ArrayList<>();
  private final Map<KeptEvent.Place, KeptEvent> onTime = new HashMap<>();
  private final Set<KeptEvent.Place> setAside = new HashSet<>();
  private final Map<KeptEvent.Place, Long> arrivals = new HashMap<>();
  private @Nullable Totals atClose;
  private Difference pendingAmendments;

  Sources(JobSpec job, Replacements replacements, String scope, String key, Span window) {
    this.job = job;
    this.replacements = replacements;
    this.scope = scope;
    this.key = key;
    this.window = window;
    this.pendingAmendments = Difference.none(job.columns());
  }

  void add(ResultRow row) {
    if (row.restatement() != null) {
      restated.add(row);
      restated.sort(Comparator.comparingLong(ResultRow::revision));
    } else if (own == null
        || (row.isFinal() != own.isFinal() ? row.isFinal() : row.revision() > own.revision())) {
      own = row;
    }
    if (row.onTime() != null) {
      atClose = row.onTime();
    } else if (atClose == null
        && row.timing() == Timing.ON_TIME
        && row.totals().canBeMerged()
        && !job.policy().isSessions()) {
      atClose = row.totals();
    }
  }

  /** Takes one that had closed when its snapshot was made. */
  void add(OpenWindow open) {
    atClose = open.onTime();
  }

  void addLate(KeptEvent record) {
    byRecord.merge(
        record.place(),
        Step.late(record),
        BinaryOperator.minBy(Comparator.comparingLong(step -> step.record().clock())));
  }

  void addOnTime(KeptEvent record) {
    onTime.put(record.place(), record);
  }

  void add(Superseded note) {
    KeptEvent record = note.record();
    if (note.wasCounted()
        && (note.reconciledAt() != null || requireNonNull(note.by()).stamp() >= window.end())) {
      removals.add(note);
      return;
    }
    setAside.add(record.place());
    if (record.stamp() >= window.end()) {
      Resolution.Outcome outcome =
          record.withdraws() ? Resolution.Outcome.WITHDRAWAL : Resolution.Outcome.REPLACED;
      byRecord.put(
          record.place(),
          new Step(
              record, Step.AMENDMENT, outcome.toString(), record.clock(), false, false, List.of()));
    }
  }

  /** Takes an audit record's event, with what reconciling has made of it. */
  void add(Audited audited) {
    KeptEvent record = audited.record();
    Resolution resolution = audited.resolution();
    if (audited.wasAdmitted()) {
      setAside.add(record.place());
    }
    if (audited.reason() == Reason.DUPLICATE
        && !audited.isConflict()
        && resolution == null
        && record.stamp() < window.end()) {
      return;
    }
    Optional.ofNullable(audited.arrivedAt())
        .ifPresent(arrival -> arrivals.put(record.place(), arrival.toEpochMilli()));
    String outcome =
        audited.isConflict()
            ? Resolution.Outcome.CONFLICT.toString()
            : resolution != null
                ? resolution.outcome().toString()
                : audited.reason() == Reason.DUPLICATE
                    ? Resolution.Outcome.DUPLICATE.toString()
                    : Step.PENDING;
    boolean isDecided = resolution != null && !audited.isConflict();
    // What these took the place of is not stored, so the row's restatement stands for them.
    boolean takesAnothersPlace =
        resolution != null
            && ((resolution.accepted() && !job.amends())
                || replacements.rankOf(resolution.laneIndex()).isPresent());
    byRecord.put(
        record.place(),
        new Step(
            record,
            audited.reason().toString(),
            outcome,
            isDecided ? requireNonNull(resolution).at().toEpochMilli() : null,
            isDecided,
            resolution != null
                && resolution.outcome() == Resolution.Outcome.COUNTED
                && !takesAnothersPlace,
            List.of()));
  }

  void addPending(Difference change) {
    pendingAmendments = pendingAmendments.plus(change);
  }

  /** Null if only a later value is stored. */
  @Nullable Totals atClose() {
    boolean wasEmpty = own == null || (!job.amends() && own.lateCount() == own.totals().count());
    return atClose == null && wasEmpty ? new Totals(job.columns().aggregates()) : atClose;
  }

  List<KeptEvent> countedAtClose() {
    return onTime.values().stream().filter(record -> !setAside.contains(record.place())).toList();
  }

  List<Step> steps() {
    Map<KeptEvent.Place, Step> steps = new LinkedHashMap<>(byRecord);
    for (Superseded removal : removals) {
      KeptEvent by = requireNonNull(removal.by());
      Step step = steps.get(by.place());
      // A reconcile may take a record out in favour of one that the job had counted long before.
      boolean isItsOwn = step != null && step.isReconciled() == (removal.reconciledAt() != null);
      steps.put(
          step == null || isItsOwn ? by.place() : new KeptEvent.Place(-1, steps.size()),
          (isItsOwn ? requireNonNull(step) : Step.leaving(by, removal.reconciledAt()))
              .replacing(removal.record()));
    }
    boolean byArrival =
        !job.amends()
            && job.sources().stream().allMatch(source -> source.fields().arrival() != null);
    return steps.values().stream()
        .sorted(
            Comparator.comparingLong(
                    (Step step) ->
                        job.amends() && step.isReconciled() && step.changesRow()
                            ? requireNonNull(step.at())
                            : Long.MIN_VALUE)
                .thenComparingLong(
                    step ->
                        !byArrival
                            ? 0
                            : step.kind().equals(Reason.LATE.toString())
                                ? step.record().clock()
                                : arrivals.getOrDefault(
                                    step.record().place(), step.record().stamp()))
                .thenComparing(Step::record, Version.EARLIEST_FIRST))
        .toList();
  }

  /** A pending retry of an id that is counted, or that is pending too, would add nothing. */
  Difference pending() {
    List<KeptEvent> waiting =
        job.amends()
            ? List.of()
            : byRecord.values().stream()
                .filter(Step::isPending)
                .map(Step::record)
                .sorted(Version.EARLIEST_FIRST)
                .toList();
    ResultRow newest = restated.isEmpty() ? own : restated.get(restated.size() - 1);
    Set<String> ids =
        new HashSet<>(
            newest == null || waiting.isEmpty() ? List.of() : newest.totals().ids().names());
    return waiting.stream()
        .filter(record -> record.id().isEmpty() || ids.add(record.id()))
        .map(record -> Difference.of(record, job.columns()))
        .reduce(pendingAmendments, Difference::plus);
  }
}
