package dev.latecomer.story;

import static java.util.Objects.requireNonNull;

import dev.latecomer.config.Columns;
import dev.latecomer.row.Difference;
import dev.latecomer.row.KeptEvent;
import dev.latecomer.row.Reason;
import dev.latecomer.row.Resolution;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A record that bore on a row after its window had closed.
 *
 * @param kind late, amendment, lookup, or the reason for which it was audited
 * @param outcome what became of it
 * @param at when it took effect: by the job's clock, or when it was reconciled; null if it has not
 * @param isCounted whether it was added to this row
 * @param replaces the records that it took out of this row or, if it is pending, would
 */
public record Step(
    KeptEvent record,
    String kind,
    String outcome,
    @Nullable Long at,
    boolean isReconciled,
    boolean isCounted,
    List<KeptEvent> replaces) {
  /** The kind of a record that takes another out of a row, or would have. */
  static final String AMENDMENT = "amendment";

  static final String PENDING = "pending";

  /** The kind of a record that a change of a lookup table has made. */
  private static final String LOOKUP = "lookup";

  public Step {
    kind = record.amendment() > 0 ? LOOKUP : kind;
  }

  /** That of a record which the job counted late. */
  static Step late(KeptEvent record) {
    return new Step(
        record,
        Reason.LATE.toString(),
        Resolution.Outcome.COUNTED.toString(),
        record.clock(),
        false,
        true,
        List.of());
  }

  /** That of a record which takes another out of this row, and does not come into it. */
  static Step leaving(KeptEvent by, @Nullable Instant reconciledAt) {
    return new Step(
        by,
        AMENDMENT,
        by.missing() != null
            ? Reason.UNMATCHED.toString()
            : by.withdraws() ? Resolution.Outcome.WITHDRAWAL.toString() : "moved",
        reconciledAt == null ? by.clock() : reconciledAt.toEpochMilli(),
        reconciledAt != null,
        false,
        List.of());
  }

  /** That of a record which reconciling would let into this row, or let take others out of it. */
  static Step pendingMove(KeptEvent by, List<KeptEvent> replaces) {
    return new Step(by, AMENDMENT, PENDING, null, false, false, replaces);
  }

  /** As one whose record comes into this row. */
  public Step counted() {
    return new Step(
        record, kind, Resolution.Outcome.COUNTED.toString(), at, isReconciled, true, replaces);
  }

  Step replacing(KeptEvent old) {
    return new Step(
        record,
        kind.equals(Reason.LATE.toString()) ? AMENDMENT : kind,
        outcome,
        at,
        isReconciled,
        isCounted,
        Stream.concat(replaces.stream(), Stream.of(old)).toList());
  }

  public boolean isPending() {
    return outcome.equals(PENDING);
  }

  /** Whether it has no row in a lookup table, and takes no other record out. */
  public boolean isUnmatched() {
    return record.missing() != null && replaces.isEmpty();
  }

  public boolean changesRow() {
    return isCounted || (!replaces.isEmpty() && !isPending());
  }

  /** Whether the job itself had changed the row with it by a time. */
  boolean wasTakenBy(long time) {
    return changesRow() && !isReconciled && requireNonNull(at) <= time;
  }

  /** Whether it took effect, and did so after a time. */
  public boolean isAfter(long time) {
    return at != null && at > time;
  }

  /** How far it moved the row. */
  public Difference change(Columns columns) {
    return replaces.stream()
        .map(old -> Difference.of(old, columns))
        .reduce(
            isCounted ? Difference.of(record, columns) : Difference.none(columns),
            Difference::minus);
  }
}
