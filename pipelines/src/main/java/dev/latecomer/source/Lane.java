package dev.latecomer.source;

import dev.latecomer.config.SourceSpec;
import dev.latecomer.event.Event;
import dev.latecomer.event.LaneEvent;
import dev.latecomer.event.Original;
import dev.latecomer.event.Reading;
import dev.latecomer.event.Unreadable;
import dev.latecomer.row.Auditor;
import dev.latecomer.row.Cursor;
import dev.latecomer.row.Decision;
import dev.latecomer.row.LaneId;
import dev.latecomer.row.LaneStatus;
import dev.latecomer.row.Receipt;
import dev.latecomer.time.Stamped;
import dev.latecomer.time.TimeRules;
import dev.latecomer.time.Verdict;
import dev.latecomer.window.WindowAssigner;
import dev.latecomer.window.WindowPolicy;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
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
  private final boolean canResume;
  private final long delay;
  private final long maxFutureSkew;
  private final LaneCounts counts;
  private Page page;
  private long watermark;
  private String watermarkFile;
  private long watermarkPosition;
  private boolean ended;
  private long lastRecordAt;
  private long caughtUpAt;
  private boolean hasNews = true;
  private boolean hasNewReceipt;
  private boolean idle;

  /** What an earlier reader decided about the records from here on, in order. */
  private final Deque<Decision> decided = new ArrayDeque<>();

  /** The cursor tells where the record after the last accepted one is. */
  Lane(SourceContext context, LaneState state, Supplier<Cursor> cursor, long now) {
    this.id = new LaneId(context.sourceIndex(), state.status().index());
    this.name = state.status().name();
    this.source = context.source();
    this.policy = context.job().policy();
    this.assigner = policy.newAssigner();
    this.auditor = new Auditor(context.job());
    this.cursor = cursor;
    this.canResume = context.job().isStream();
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
    long sequence = page.end();
    // A lane that was rewound has this record in its figures already.
    int isNew = sequence < counts.read ? 0 : 1;
    counts.read += isNew;
    boolean wasFuture = !decided.isEmpty() && followDecisions(sequence);
    Original original = reading.original();
    if (reading instanceof Unreadable unreadable) {
      counts.unreadable += isNew;
      page.addUnreadable(original);
      block.rejects.add(auditor.unreadable(id, sequence, unreadable));
    } else if (reading instanceof Event event
        && (wasFuture
            || TimeRules.isFuture(
                event.timeMillis(), event.arrivalMillis().orElse(now), maxFutureSkew))) {
      if (event.arrivalMillis().isEmpty() && !wasFuture && canResume) {
        block.decisions.add(
            new Decision(Decision.Kind.FUTURE, source.name(), id.index(), sequence, 0, null));
      }
      counts.future += isNew;
      page.addFuture(original);
      block.rejects.add(auditor.future(id, sequence, event, watermark));
    } else {
      stamp((Event) reading, sequence, isNew == 1, block);
    }
    block.bytes += original.length();
    lastRecordAt = now;
    idle = false;
    hasNews = true;
    hasNewReceipt = !page.isFull();
    if (page.isFull()) {
      block.receipts.add(receipt());
      page = new Page(policy, page.end(), cursor.get());
    }
  }

  private void stamp(Event event, long sequence, boolean isNew, Block block) {
    long time = event.timeMillis();
    Verdict verdict = page.addEvent(event, assigner.windowsOf(event, time), watermark);
    if (isNew) {
      counts.addEvent(time, verdict, watermarkFile, watermarkPosition);
    }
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

  /** Takes up the journal's decisions about this lane. */
  void follow(List<Decision> journal) {
    journal.stream()
        .filter(
            decision ->
                decision.kind() != Decision.Kind.NEXT_FILE
                    && decision.laneIndex() == id.index()
                    && decision.sequence() >= page.end())
        .forEach(decided::add);
  }

  /** Returns whether the record was found to be in the future. */
  private boolean followDecisions(long sequence) {
    boolean isFuture = false;
    while (!decided.isEmpty() && decided.getFirst().sequence() <= sequence) {
      Decision decision = decided.removeFirst();
      if (decision.kind() == Decision.Kind.FUTURE) {
        isFuture = true;
      } else {
        raise(decision.raisedTo());
      }
    }
    return isFuture;
  }

  /**
   * The stamp rises with the promise, so an old event that wakes the lane is audited, not dropped.
   */
  void idleUpTo(long target, Block block) {
    hasNews |= !idle;
    idle = true;
    if (target > watermark) {
      raise(target);
      block.decisions.add(
          new Decision(Decision.Kind.RAISED, source.name(), id.index(), page.end(), target, null));
    }
  }

  private void raise(long target) {
    if (target > watermark) {
      watermark = target;
      watermarkFile = "";
      hasNews = true;
    }
  }

  /** Notes that the lane has nothing to read, as opposed to not having been asked. */
  void caughtUp(long now) {
    if (!ended && now - Math.max(lastRecordAt, caughtUpAt) >= LaneStatus.SILENCE_MILLIS) {
      caughtUpAt = now;
      hasNews = true;
    }
  }

  /** Notes offsets that retention removed before they were read. */
  void lose(long offsets) {
    page.addLost(offsets);
    hasNewReceipt = true;
    hasNews = true;
  }

  int index() {
    return id.index();
  }

  long watermark() {
    return watermark;
  }

  long lastRecordAt() {
    return lastRecordAt;
  }

  void end() {
    hasNews |= !ended;
    ended = true;
  }

  boolean hasEnded() {
    return ended;
  }

  long recordsRead() {
    return page.end();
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
        idle,
        lastRecordAt,
        counts.descents,
        counts.worstJump(),
        counts.worstJumpVictims,
        caughtUpAt);
  }
}
