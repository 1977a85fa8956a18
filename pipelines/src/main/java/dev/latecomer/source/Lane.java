package dev.latecomer.source;

import dev.latecomer.config.SourceSpec;
import dev.latecomer.event.Event;
import dev.latecomer.event.LaneEvent;
import dev.latecomer.event.Original;
import dev.latecomer.event.Reading;
import dev.latecomer.event.Unreadable;
import dev.latecomer.row.Auditor;
import dev.latecomer.row.Cursor;
import dev.latecomer.row.LaneId;
import dev.latecomer.row.LaneStatus;
import dev.latecomer.row.Receipt;
import dev.latecomer.time.Stamped;
import dev.latecomer.time.TimeRules;
import dev.latecomer.window.WindowAssigner;
import dev.latecomer.window.WindowPolicy;
import java.util.function.Supplier;
import org.apache.beam.sdk.values.KV;

/** One ordered sequence of records and its watermark, which is both its stamp and its promise. */
final class Lane {
  private final LaneId id;
  private final String name;
  private final SourceSpec source;
  private final WindowPolicy policy;
  private final WindowAssigner assigner;
  private final Auditor auditor;
  private final Supplier<Cursor> cursor;
  private final long delay;
  private final long maxFutureSkew;
  private final LaneCounts counts;
  private Page page;
  private long watermark;
  private String watermarkFile;
  private long watermarkPosition;
  private boolean ended;
  private long lastRecordAt;
  private boolean hasNews = true;
  private boolean hasNewReceipt;

  /** The cursor tells where the record after the last accepted one is. */
  Lane(SourceContext context, LaneState state, Supplier<Cursor> cursor, long now) {
    this.id = new LaneId(context.sourceIndex(), state.status().index());
    this.name = state.status().name();
    this.source = context.source();
    this.policy = context.job().policy();
    this.assigner = policy.newAssigner();
    this.auditor = new Auditor(context.job());
    this.cursor = cursor;
    this.delay = source.watermarkDelay().toMillis();
    this.maxFutureSkew = source.maxFutureSkew().toMillis();
    this.counts = new LaneCounts(state.status());
    this.page = new Page(policy, state.page());
    this.watermark = state.status().watermark();
    this.watermarkFile = state.watermarkFile();
    this.watermarkPosition = state.watermarkPosition();
    this.ended = state.status().ended();
    this.lastRecordAt = now;
  }

  /**
   * Judges the next record against the watermark as it stands, and only then moves the watermark.
   */
  void accept(Reading reading, Block block, long now) {
    long sequence = counts.read++;
    Original original = reading.original();
    if (reading instanceof Unreadable unreadable) {
      counts.unreadable++;
      page.addUnreadable(original);
      block.rejects.add(auditor.unreadable(id, sequence, unreadable));
    } else if (reading instanceof Event event
        && TimeRules.isFuture(
            event.timeMillis(), event.arrivalMillis().orElse(now), maxFutureSkew)) {
      counts.future++;
      page.addFuture(original);
      block.rejects.add(auditor.future(id, sequence, event, watermark));
    } else {
      stamp((Event) reading, sequence, block);
    }
    block.bytes += original.length();
    lastRecordAt = now;
    hasNews = true;
    hasNewReceipt = !page.isFull();
    if (page.isFull()) {
      block.receipts.add(receipt());
      page = new Page(policy, counts.read, cursor.get());
    }
  }

  private void stamp(Event event, long sequence, Block block) {
    long time = event.timeMillis();
    counts.addEvent(
        time,
        page.addEvent(event, assigner.windowsOf(event, time), watermark),
        watermarkFile,
        watermarkPosition);
    block.events.add(
        new Stamped<>(
            KV.of(event.key(), new LaneEvent(event, watermarkFile, watermarkPosition)),
            time,
            watermark,
            id.rank(),
            sequence));
    long advanced = TimeRules.advance(watermark, time, delay);
    if (advanced > watermark) {
      watermark = advanced;
      watermarkFile = event.original().lane();
      watermarkPosition = event.original().position();
      counts.watermarkMoved();
    }
  }

  void end() {
    hasNews |= !ended;
    ended = true;
  }

  boolean hasEnded() {
    return ended;
  }

  long recordsRead() {
    return counts.read;
  }

  /** No later record will carry an earlier stamp. */
  long promise() {
    return ended ? TimeRules.END_OF_TIME : watermark;
  }

  /** Adds the lane's status and receipt to the block, if they have changed. */
  void report(Block block) {
    if (hasNewReceipt) {
      block.receipts.add(receipt());
    }
    if (hasNews) {
      block.lanes.add(status());
    }
    hasNews = false;
    hasNewReceipt = false;
  }

  LaneState state() {
    return new LaneState(status(), receipt(), cursor.get(), watermarkFile, watermarkPosition);
  }

  private Receipt receipt() {
    return page.receipt(source.name(), id.index(), watermark);
  }

  private LaneStatus status() {
    return new LaneStatus(
        source.name(),
        id.index(),
        name,
        counts.read,
        counts.late,
        counts.tooLate,
        counts.future,
        counts.unreadable,
        watermark,
        ended,
        false,
        lastRecordAt,
        counts.descents,
        counts.worstJump(),
        counts.worstJumpVictims);
  }
}
