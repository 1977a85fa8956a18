package dev.latecomer.row;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonIgnore;
import com.google.common.collect.Maps;
import dev.latecomer.columnar.EventBlock;
import dev.latecomer.columnar.Keys;
import dev.latecomer.columnar.Original;
import dev.latecomer.columnar.OriginalColumn;
import dev.latecomer.columnar.StampedBlock;
import dev.latecomer.config.JobSpec;
import dev.latecomer.measure.Measure;
import dev.latecomer.version.Version;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.Base64;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * An event as the folder keeps it outside a row.
 *
 * @param clock its arrival time if its log has one, and otherwise when it was read, but no earlier
 *     than the job's clock was by then
 * @param recordBase64 the original, where that is kept
 */
public record KeptEvent(
    long laneRank,
    long sequence,
    long tiebreak,
    long clock,
    Resolution.Addition event,
    @Nullable String recordBase64)
    implements Version {
  /** Tells a record from every other of its job. */
  public record Place(long laneRank, long sequence) {}

  /** Takes an event, and how many of its windows it was too late for. */
  public interface Visitor {
    void visit(KeptEvent event, int missed) throws IOException;
  }

  /** Chooses events before they are built. */
  public interface Choice {
    boolean takes(long sequence, long time, String key, String id);
  }

  public static KeptEvent of(StampedBlock block, int row, boolean withRecord) {
    OriginalColumn originals = block.events().originals();
    return new KeptEvent(
        block.lane(),
        block.sequence(row),
        originals.tiebreak(row),
        block.clock(row),
        Resolution.Addition.of(block.events(), row, block.watermark(row)),
        withRecord ? Base64.getEncoder().encodeToString(originals.get(row).bytes()) : null);
  }

  /** The event that a resolution carries. Its clock is the resolution's. */
  public static KeptEvent of(Resolution resolution, JobSpec job) {
    return new KeptEvent(
        new LaneId(job.indexOf(resolution.source()), resolution.laneIndex()).rank(),
        resolution.sequence(),
        0,
        resolution.at().toEpochMilli(),
        requireNonNull(resolution.event()),
        null);
  }

  /** They must be of one lane. */
  public static StampedBlock toBlock(List<KeptEvent> events) {
    EventBlock block = new EventBlock(events.size(), events.get(0).event.values().size());
    for (KeptEvent kept : events) {
      byte[] bytes =
          kept.recordBase64 == null ? new byte[0] : Base64.getDecoder().decode(kept.recordBase64);
      kept.event.addTo(
          block,
          new Original()
              .at(
                  Objects.requireNonNullElse(kept.event.lane(), ""),
                  kept.event.position(),
                  kept.tiebreak)
              .of(bytes, 0, bytes.length, false));
    }
    return new StampedBlock(
            block,
            events.get(0).laneRank,
            events.stream().mapToLong(KeptEvent::sequence).toArray(),
            events.stream().mapToLong(KeptEvent::stamp).toArray())
        .withEarliestClocks(events.stream().mapToLong(KeptEvent::clock).toArray());
  }

  /** As a block of one row. */
  public StampedBlock toBlock() {
    return toBlock(List.of(this));
  }

  public Place place() {
    return new Place(laneRank, sequence);
  }

  /** The name of its source. */
  public String sourceIn(JobSpec job) {
    return job.sources().get(LaneId.ofRank(laneRank).source()).name();
  }

  /** Its row in one of its windows. */
  public Cell cellIn(JobSpec job, Span window) {
    return new Cell(job.scopeOf(sourceIn(job)), key(), window);
  }

  /** The value of a measure that is a sum, or null. */
  public @Nullable BigDecimal amount(Measure sum) {
    return Sum.amountOf(event.values().get(sum.valueIndex()));
  }

  @Override
  public String id() {
    return event.id();
  }

  @Override
  public String key() {
    return event.key();
  }

  @Override
  public long time() {
    return event.time();
  }

  @Override
  public long stamp() {
    return event.watermark();
  }

  @Override
  public long lane() {
    return laneRank;
  }

  @Override
  public @Nullable BigDecimal number() {
    return event.version();
  }

  @Override
  public boolean withdraws() {
    return event.withdraws();
  }

  @JsonIgnore
  @Override
  public boolean isJoined() {
    return event.join() != null;
  }

  /**
   * With its join's fields as JSON for an original, and with an id in the audit that is not its
   * origin's.
   */
  public KeptEvent asAmendment(JobSpec job) {
    List<String> names = job.source(sourceIn(job)).fields().joins().kept();
    List<String> texts = Keys.split(requireNonNull(event.join()).fields(), 2);
    byte[] fields = Json.bytes(Maps.toMap(names, name -> texts.get(names.indexOf(name))));
    return new KeptEvent(
        laneRank, sequence, sequence, clock, event, Base64.getEncoder().encodeToString(fields));
  }

  /** Why it is unmatched, if it is. */
  public @Nullable String missing() {
    return event.join() == null ? null : event.join().missing();
  }

  /** The place of the record that it amends, or else its own. */
  public Place originPlace() {
    return new Place(laneRank, origin());
  }

  @Override
  public int digest() {
    return toBlock().events().digest(0);
  }
}
