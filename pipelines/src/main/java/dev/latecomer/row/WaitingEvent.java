package dev.latecomer.row;

import static java.util.Objects.requireNonNull;

import dev.latecomer.columnar.Rows;
import dev.latecomer.columnar.Selection;
import dev.latecomer.columnar.StampedBlock;
import dev.latecomer.columnar.Verdicts;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.beam.sdk.transforms.windowing.IntervalWindow;

/**
 * An event that a slower lane may still bring an earlier copy of. It is kept whole, because it may
 * yet go to the audit as a duplicate.
 */
public record WaitingEvent(
    boolean late,
    long laneRank,
    long sequence,
    long tiebreak,
    String recordBase64,
    Resolution.Addition event,
    long clock) {
  /** The order in which retries are settled. */
  public static final Comparator<WaitingEvent> EARLIEST_FIRST =
      Comparator.comparingLong((WaitingEvent waiting) -> waiting.event.watermark())
          .thenComparingLong(WaitingEvent::laneRank)
          .thenComparingLong(WaitingEvent::sequence);

  public static WaitingEvent of(Selection selection, int row) {
    KeptEvent kept = KeptEvent.of(selection.block(), row, true);
    return new WaitingEvent(
        selection.verdicts().late() > 0,
        kept.laneRank(),
        kept.sequence(),
        kept.tiebreak(),
        requireNonNull(kept.recordBase64()),
        kept.event(),
        kept.clock());
  }

  /** The events of one window as the router would have sent them. */
  public static List<Selection> selections(IntervalWindow window, List<WaitingEvent> events) {
    return events.stream()
        .sorted(EARLIEST_FIRST)
        .collect(Collectors.groupingBy(waiting -> Map.entry(waiting.laneRank, waiting.late)))
        .values()
        .stream()
        .map(
            alike ->
                new Selection(
                    Verdicts.inOne(
                        alike.get(0).late ? Verdicts.Kind.LATE : Verdicts.Kind.ON_TIME, window),
                    block(alike),
                    Rows.upTo(alike.size())))
        .toList();
  }

  /** They are of one lane, and in its order. */
  static StampedBlock block(List<WaitingEvent> events) {
    return KeptEvent.toBlock(
        events.stream()
            .map(
                one ->
                    new KeptEvent(
                        one.laneRank,
                        one.sequence,
                        one.tiebreak,
                        one.clock,
                        one.event,
                        one.recordBase64))
            .toList());
  }
}
