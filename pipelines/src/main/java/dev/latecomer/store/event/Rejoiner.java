package dev.latecomer.store.event;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.RangeSet;
import dev.latecomer.columnar.EventBlock;
import dev.latecomer.config.JobSpec;
import dev.latecomer.format.EventParser;
import dev.latecomer.format.value.ValueFormats;
import dev.latecomer.row.KeptEvent;
import dev.latecomer.row.Resolution;
import dev.latecomer.store.JobFolder;
import dev.latecomer.store.SourcePlan;
import dev.latecomer.store.lookup.StoredTables;
import dev.latecomer.store.progress.SourceFiles;
import dev.latecomer.version.Amendment;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Joins stored records again with the folder's tables, and makes their amendments. */
public final class Rejoiner {
  private final JobFolder folder;
  private final JobSpec job;
  private final RangeSet<Long> touched;

  /** By source, the formats of each file that has its own. */
  private final Map<String, Map<String, ValueFormats>> formats = new HashMap<>();

  private final Map<Map.Entry<String, ValueFormats>, EventParser> parsers = new HashMap<>();

  /** It knows which times the deliveries after a commit have {@link #touched}. */
  public Rejoiner(JobFolder folder, int commit) throws IOException {
    this.folder = folder;
    StoredTables tables = new StoredTables(folder);
    this.job = folder.job().joining(tables::get);
    this.touched = tables.touchedSince(commit);
    for (SourcePlan plan : folder.manifest().sources()) {
      Map<String, ValueFormats> byFile = new HashMap<>();
      SourceFiles.of(folder, plan.name())
          .all()
          .forEach(file -> byFile.put(file.name(), file.formats(plan.formats())));
      formats.put(plan.name(), byFile);
    }
  }

  public RangeSet<Long> touched() {
    return touched;
  }

  /** Whether the tables now make something else of the record. */
  public boolean isStale(KeptEvent record) {
    if (!record.isJoined()) {
      return false;
    }
    EventBlock now = joined(record);
    if (record.withdraws() || now.withdraws(0)) {
      return record.withdraws() != now.withdraws(0)
          || !Objects.equals(record.missing(), requireNonNull(now.join(0)).missing());
    }
    List<@Nullable Object> values = record.event().values();
    return !record.key().equals(now.key(0))
        || IntStream.range(0, values.size()).anyMatch(i -> differ(values.get(i), now.value(i, 0)));
  }

  private static boolean differ(@Nullable Object one, @Nullable Object other) {
    return (one instanceof BigDecimal number && other instanceof BigDecimal second)
        ? number.compareTo(second) != 0
        : !Objects.equals(one, other);
  }

  /** The record as the tables now have it. */
  public KeptEvent amend(KeptEvent record, boolean isByReconcile, long stamp, long clock) {
    EventBlock now = joined(record);
    Resolution.Addition old = record.event();
    // One that does not count may have no key now, so it stays with the row that it has left.
    Resolution.Addition event =
        new Resolution.Addition(
            now.withdraws(0) ? old.key() : now.key(0),
            old.id(),
            now.valuesOf(0),
            stamp,
            old.time(),
            old.lane(),
            old.position(),
            old.version(),
            now.withdraws(0),
            now.join(0));
    return new KeptEvent(
            record.laneRank(),
            Amendment.after(record.sequence(), isByReconcile),
            0,
            clock,
            event,
            null)
        .asAmendment(job);
  }

  private EventBlock joined(KeptEvent record) {
    String source = record.sourceIn(job);
    ValueFormats own =
        requireNonNull(formats.get(source))
            .getOrDefault(
                record.event().lane(),
                folder.manifest().sources().get(job.indexOf(source)).formats());
    return parsers
        .computeIfAbsent(Map.entry(source, own), first -> new EventParser(job.source(source), own))
        .joinAgain(requireNonNull(record.event().join()), record.time());
  }
}
