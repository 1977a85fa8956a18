package dev.latecomer.story;

import static java.util.Objects.requireNonNull;

import dev.latecomer.aggregate.Timing;
import dev.latecomer.config.JobSpec;
import dev.latecomer.measure.Totals;
import dev.latecomer.row.Cell;
import dev.latecomer.row.Difference;
import dev.latecomer.row.KeptEvent;
import dev.latecomer.row.OpenWindow;
import dev.latecomer.row.Reason;
import dev.latecomer.row.Resolution;
import dev.latecomer.row.ResultRow;
import dev.latecomer.row.Span;
import dev.latecomer.row.Superseded;
import dev.latecomer.store.Replacements;
import dev.latecomer.version.Copies;
import dev.latecomer.version.Version;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BinaryOperator;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** All that the folder holds about one key and window, or about sessions that touch one another. */
final class Sources {
  /** What reconciling would add to a window's row, and the amendment by a lookup that does it. */
  record Pending(Span window, Difference change, @Nullable KeptEvent amendment) {
    Pending {
      amendment = amendment != null && amendment.amendment() > 0 ? amendment : null;
    }

    static Pending counting(KeptEvent record, Span window, JobSpec job) {
      return new Pending(window, Difference.of(record, job.columns()), record);
    }
  }

  final JobSpec job;
  final boolean isSessions;
  final String scope;
  final String key;
  Span window;

  /** Every row that the job itself wrote. */
  final List<ResultRow> own = new ArrayList<>();

  final List<ResultRow> restated = new ArrayList<>();
  final List<OpenWindow> open = new ArrayList<>();

  /** A window's totals at its close, if they are stored. */
  @Nullable Totals atClose;

  private final Replacements replacements;
  private final Map<KeptEvent.Place, Step> byRecord = new LinkedHashMap<>();
  private final List<Superseded> removals = new ArrayList<>();
  private final Map<KeptEvent.Place, KeptEvent> onTime = new HashMap<>();
  private final Set<KeptEvent.Place> setAside = new HashSet<>();
  private final Map<KeptEvent.Place, Long> arrivals = new HashMap<>();

  private final List<Pending> pendingAmendments = new ArrayList<>();
  private final List<Superseded> pendingRemovals = new ArrayList<>();

  Sources(JobSpec job, Replacements replacements, Cell first) {
    this.job = job;
    this.isSessions = job.policy().isSessions();
    this.replacements = replacements;
    this.scope = first.source();
    this.key = first.key();
    this.window = first.window();
  }

  /** The answer for each window among some rows, with those that are taken back. */
  static Collection<ResultRow> newest(List<ResultRow> rows) {
    Comparator<ResultRow> order =
        Comparator.comparing(ResultRow::isFinal).thenComparingLong(ResultRow::revision);
    Map<Span, ResultRow> newest = new HashMap<>();
    rows.forEach(row -> newest.merge(row.window(), row, BinaryOperator.maxBy(order)));
    return newest.values();
  }

  static Span around(Span one, Span other) {
    return new Span(Math.min(one.start(), other.start()), Math.max(one.end(), other.end()));
  }

  /** Whether what comes next in order is a part of the same story. */
  boolean goesOnWith(Cell cell) {
    return scope.equals(cell.source())
        && key.equals(cell.key())
        && (isSessions ? cell.start() < window.end() : cell.window().equals(window));
  }

  void add(ResultRow row) {
    (row.restatement() == null ? own : restated).add(row);
    if (row.onTime() != null) {
      atClose = row.onTime();
    } else if (atClose == null && row.timing() == Timing.ON_TIME && row.totals().canBeMerged()) {
      atClose = row.totals();
    }
  }

  /** Takes a session, or a window that had closed when its snapshot was made. */
  void add(OpenWindow saved) {
    open.add(saved);
    atClose = saved.onTime();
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
    if (note.by() == null && note.reconciledAt() != null) {
      // A corrected file took it out, and the row's restatement stands for that.
      return;
    }
    if (note.wasCounted()
        && (note.reconciledAt() != null || requireNonNull(note.by()).stamp() >= closesAt(record))) {
      removals.add(note);
      return;
    }
    setAside.add(record.place());
    if (isLate(record)) {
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
        && !isLate(record)) {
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
            && ((resolution.accepted() && !job.counting().amends())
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

  void addPending(Pending amendment) {
    pendingAmendments.add(amendment);
  }

  void addPending(Superseded removal) {
    if (removal.by() != null) {
      pendingRemovals.add(removal);
    }
    addPending(
        new Pending(
            removal.window(),
            Difference.of(removal.record(), job.columns()).negated(),
            removal.by()));
  }

  /** The window that a record is judged in: for sessions, the one that it would have alone. */
  Span windowOf(KeptEvent record) {
    return isSessions ? new Span(record.time(), job.policy().sessionEnd(record.time())) : window;
  }

  private long closesAt(KeptEvent record) {
    return job.policy().closesAt(window.toWindow(), record.time());
  }

  boolean isLate(KeptEvent record) {
    return record.stamp() >= closesAt(record);
  }

  Totals none() {
    return new Totals(job.columns().aggregates());
  }

  List<KeptEvent> countedAtClose() {
    return onTime.values().stream().filter(record -> !setAside.contains(record.place())).toList();
  }

  /**
   * In order of arrival, except that those which change the row come in the order in which they
   * did.
   */
  List<Step> steps() {
    Map<KeptEvent.Place, Step> steps = new LinkedHashMap<>(byRecord);
    for (Superseded removal : removals) {
      KeptEvent by = requireNonNull(removal.by());
      Step step = steps.get(by.place());
      // A reconcile may take a record out in favour of one that the job had counted long before.
      // An unmatched one takes it out at once, whatever then becomes of its audit record.
      boolean isItsOwn =
          step != null
              && by.missing() == null
              && step.isReconciled() == (removal.reconciledAt() != null);
      steps.put(
          step == null || isItsOwn ? by.place() : new KeptEvent.Place(-1, steps.size()),
          (isItsOwn ? requireNonNull(step) : Step.leaving(by, removal.reconciledAt()))
              .replacing(removal.record()));
    }
    for (Superseded removal : pendingRemovals) {
      Step step = steps.get(requireNonNull(removal.by()).place());
      if (step == null || !step.isPending()) {
        steps.put(
            new KeptEvent.Place(-1, steps.size()),
            Step.pendingMove(requireNonNull(removal.by()), List.of(removal.record())));
      }
    }
    Set<KeptEvent.Place> moving = new HashSet<>();
    pendingRemovals.forEach(removal -> moving.add(requireNonNull(removal.by()).place()));
    for (Pending one : pendingAmendments) {
      if (one.amendment() != null && !moving.contains(one.amendment().place())) {
        steps.put(
            new KeptEvent.Place(-1, steps.size()), Step.pendingMove(one.amendment(), List.of()));
      }
    }
    boolean byArrival =
        !job.counting().amends()
            && job.sources().stream().allMatch(source -> source.fields().arrival() != null);
    return steps.values().stream()
        .sorted(
            Comparator.comparingLong(
                    (Step step) ->
                        job.counting().amends() && step.isReconciled() && step.changesRow()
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
  List<Pending> pending() {
    List<KeptEvent> waiting =
        byRecord.values().stream().filter(Step::isPending).map(Step::record).toList();
    if (job.counting().amends() || waiting.isEmpty()) {
      return pendingAmendments;
    }
    Set<String> counted = new HashSet<>();
    newest(restated.isEmpty() ? own : restated)
        .forEach(row -> counted.addAll(row.totals().ids().names()));
    return waiting.stream()
        .filter(record -> !counted.contains(record.id()))
        .collect(
            Collectors.groupingBy(
                record -> record.id().isEmpty() ? record.place() : record.id(),
                LinkedHashMap::new,
                Collectors.toList()))
        .values()
        .stream()
        .map(Copies::winner)
        .map(record -> Pending.counting(record, windowOf(record), job))
        .toList();
  }
}
