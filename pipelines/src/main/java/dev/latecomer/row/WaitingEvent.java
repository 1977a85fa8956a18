package dev.latecomer.row;

import static java.util.Objects.requireNonNull;

import dev.latecomer.columnar.EventBlock;
import dev.latecomer.columnar.Original;
import dev.latecomer.columnar.Rows;
import dev.latecomer.columnar.Selection;
import dev.latecomer.columnar.StampedBlock;
import dev.latecomer.columnar.Verdicts;
import java.util.Base64;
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
    Resolution.Addition event) {
  /** The order in which retries are settled. */
  public static final Comparator<WaitingEvent> EARLIEST_FIRST =
      Comparator.comparingLong((WaitingEvent waiting) -> waiting.event.watermark())
          .thenComparingLong(WaitingEvent::laneRank)
          .thenComparingLong(WaitingEvent::sequence);

  public static WaitingEvent of(Selection selection, int row) {
    StampedBlock block = selection.block();
    EventBlock events = block.events();
    Original record = events.originals().get(row);
    return new WaitingEvent(
        selection.verdicts().late() > 0,
        block.lane(),
        block.sequence(row),
        record.tiebreak(),
        Base64.getEncoder().encodeToString(record.bytes()),
        new Resolution.Addition(
            events.key(row),
            events.id(row),
            events.valuesOf(row),
            block.watermark(row),
            events.time(row),
            record.lane(),
            record.position()));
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
    EventBlock block = new EventBlock(events.size(), events.get(0).event.values().size());
    for (WaitingEvent waiting : events) {
      byte[] bytes = Base64.getDecoder().decode(waiting.recordBase64);
      waiting.event.addTo(
          block,
          new Original()
              .at(requireNonNull(waiting.event.lane()), waiting.event.position(), waiting.tiebreak)
              .of(bytes, 0, bytes.length, false));
    }
    return new StampedBlock(
        block,
        events.get(0).laneRank,
        events.stream().mapToLong(WaitingEvent::sequence).toArray(),
        events.stream().mapToLong(waiting -> waiting.event.watermark()).toArray());
  }
}
