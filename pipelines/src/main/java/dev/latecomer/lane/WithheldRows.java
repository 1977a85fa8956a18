package dev.latecomer.lane;

import dev.latecomer.columnar.EventBlock;
import dev.latecomer.store.Withheld;
import java.util.List;
import java.util.Map;
import java.util.function.BiPredicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Finds in a block the records that a migrated job must not count by itself. */
final class WithheldRows {
  private final Map<Map.Entry<String, Long>, List<Withheld>> byPlace;

  WithheldRows(List<Withheld> records) {
    byPlace =
        records.stream()
            .collect(Collectors.groupingBy(record -> Map.entry(record.lane(), record.position())));
  }

  /** The rows that were dated in the future by the old job's clock. */
  int[] futures(EventBlock events) {
    return find(
        events,
        (record, row) ->
            record.futureTime() != null
                && record.futureTime() == events.time(row)
                && events.arrival(row) == EventBlock.NO_ARRIVAL);
  }

  int[] dismissed(EventBlock events) {
    return find(events, (record, row) -> record.futureTime() == null);
  }

  private int[] find(EventBlock events, BiPredicate<Withheld, Integer> isWanted) {
    return IntStream.range(0, byPlace.isEmpty() ? 0 : events.size())
        .filter(
            row ->
                byPlace
                    .getOrDefault(
                        Map.entry(events.originals().lane(row), events.originals().position(row)),
                        List.of())
                    .stream()
                    .anyMatch(
                        record ->
                            isWanted.test(record, row) && record.is(events.originals().get(row))))
        .toArray();
  }
}
