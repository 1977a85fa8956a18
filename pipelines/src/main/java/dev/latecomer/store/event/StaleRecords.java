package dev.latecomer.store.event;

import com.google.common.collect.Range;
import com.google.common.collect.RangeSet;
import com.google.common.collect.TreeRangeSet;
import dev.latecomer.row.KeptEvent;
import dev.latecomer.store.JobFolder;
import dev.latecomer.store.audit.Audit;
import dev.latecomer.time.TimeRules;
import dev.latecomer.window.WindowAssigner;
import java.io.IOException;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.BinaryOperator;

/**
 * Finds the stored records that a change of a lookup table has left with other keys or values.
 *
 * <p>With sliding windows an event is amended in all its windows at once. A change to a table with
 * no time has every stored event looked at.
 */
final class StaleRecords {
  private final Rejoiner rejoiner;

  /** By their origins, the latest that are stale. */
  private final Map<KeptEvent.Place, KeptEvent> stale = new LinkedHashMap<>();

  /** By their origins, the sequence of the latest amendment that is not. */
  private final Map<KeptEvent.Place, Long> current = new HashMap<>();

  private StaleRecords(Rejoiner rejoiner) {
    this.rejoiner = rejoiner;
  }

  /** It reads only the files with windows in the times that were touched. */
  static Collection<KeptEvent> in(JobFolder folder, Rejoiner rejoiner) throws IOException {
    RangeSet<Long> times = rejoiner.touched();
    WindowAssigner assigner = folder.job().policy().newAssigner();
    RangeSet<Long> starts = TreeRangeSet.create();
    for (Range<Long> range : times.asRanges()) {
      long first = range.lowerEndpoint();
      starts.add(
          Range.closedOpen(
              first == TimeRules.START_OF_TIME
                  ? Long.MIN_VALUE
                  : assigner.windowsOf("", first).get(0).start().getMillis(),
              range.upperEndpoint()));
    }
    JobFolder files = folder.only(file -> file.windows().overlaps(starts));
    StaleRecords found = new StaleRecords(rejoiner);
    new Versions(files)
        .read(
            (sequence, time, key, id) -> times.contains(time),
            (record, missed) -> found.add(record));
    Audit.resolutions(
        files,
        earlier -> {
          if (earlier.event() != null && times.contains(earlier.event().time())) {
            found.add(KeptEvent.of(earlier, folder.job()));
          }
        });
    found
        .stale
        .entrySet()
        .removeIf(one -> found.current.getOrDefault(one.getKey(), -1L) > one.getValue().sequence());
    return found.stale.values();
  }

  private void add(KeptEvent record) {
    if (rejoiner.isStale(record)) {
      stale.merge(
          record.originPlace(),
          record,
          BinaryOperator.maxBy(Comparator.comparingLong(KeptEvent::sequence)));
    } else if (record.amendment() > 0) {
      current.merge(record.originPlace(), record.sequence(), Math::max);
    }
  }
}
