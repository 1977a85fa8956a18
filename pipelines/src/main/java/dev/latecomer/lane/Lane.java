package dev.latecomer.lane;

import dev.latecomer.columnar.BlockStamper;
import dev.latecomer.columnar.EventBlock;
import dev.latecomer.columnar.JudgedBlock;
import dev.latecomer.columnar.Verdicts;
import dev.latecomer.config.JobSpec;
import dev.latecomer.config.SourceSpec;
import dev.latecomer.config.Versioning;
import dev.latecomer.connector.LaneOutput;
import dev.latecomer.connector.Records;
import dev.latecomer.connector.SourceReader;
import dev.latecomer.format.CompoundVersions;
import dev.latecomer.row.Cursor;
import dev.latecomer.row.Decision;
import dev.latecomer.row.LaneId;
import dev.latecomer.row.LaneStatus;
import dev.latecomer.row.Receipt;
import dev.latecomer.store.Commit;
import dev.latecomer.store.progress.Standing;
import dev.latecomer.store.snapshot.Position;
import dev.latecomer.time.TimeRules;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/** One ordered sequence of records and its watermark, which is both its stamp and its promise. */
final class Lane implements LaneOutput {
  private final int index;
  private final String name;
  private final SourceSpec source;
  private final JobSpec job;
  private final BlockStamper stamper;
  private final LaneDelay delay;
  private final boolean canResume;
  private final boolean pausesAtEnd;
  private final boolean pagesEndWithFiles;
  private final WithheldRows withheld;
  private final LaneCounts counts;
  private final LaneClock clock;
  private ReceiptBuilder page;
  private Commit.@Nullable Rank corrects;
  private Cursor cursor;
  private boolean ended;

  /** It takes no more records, and keeps its watermark until the cut is made. */
  private boolean isPaused;

  private long limit = Long.MAX_VALUE;

  /** It pauses at the first record from {@code heldFrom} on whose time is after this. */
  private long heldAfter = Long.MAX_VALUE;

  private long heldFrom;

  private long lastRecordAt;
  private long caughtUpAt;
  private boolean hasNews = true;
  private boolean hasNewReceipt;
  private boolean idle;
  private boolean isHeldBack;

  /** What has yet to be reported. */
  private SourceBatch output = new SourceBatch();

  /** What an earlier reader decided about the records from here on, in order. */
  private final Queue<Decision> decided =
      new PriorityQueue<>(
          Comparator.comparingLong(Decision::sequence).thenComparing(Decision::kind));

  Lane(SourceContext context, LaneState state, long now) {
    this.index = state.status().index();
    this.name = state.status().name();
    this.source = context.source();
    this.job = context.job();
    this.stamper =
        new BlockStamper(
            job.policy(),
            new LaneId(context.sourceIndex(), index).rank(),
            source.watermarkDelay().toMillis(),
            source.maxFutureSkew().toMillis(),
            state.status().watermark(),
            state.leader());
    stamper.keepFinalThrough(context.job().finalThrough(context.job().scopeOf(source.name())));
    Versioning version = source.fields().version();
    if (version != null && version.withdrawsById()) {
      stamper.dateWithdrawals();
    }
    this.delay = new LaneDelay(source, state.disorder());
    this.canResume = context.job().mode().resumes();
    this.pausesAtEnd = context.cutting() != null && context.cutting().pausesAtEnd();
    this.pagesEndWithFiles = context.plan().pagesEndWithFiles() && context.plan().log() == null;
    this.withheld = new WithheldRows(context.plan().withheld());
    this.counts = new LaneCounts(state.status());
    this.page = new ReceiptBuilder(job, state.page());
    this.clock = new LaneClock(context, state.status());
    this.cursor = state.cursor();
    this.ended = state.status().ended();
    // A batch is silent between its runs too, and a stream through its saves.
    this.lastRecordAt =
        (source.isIncremental() || context.rewind().followsASave())
                && state.status().lastRecordAt() > 0
            ? state.status().lastRecordAt()
            : now;
  }

  @Override
  public void accept(Records records) {
    accept(records, System.currentTimeMillis());
  }

  void accept(Records given, long now) {
    if (heldAfter != Long.MAX_VALUE) {
      pauseAtHeld(given.events(), now);
    }
    long room = isPaused ? 0 : limit - page.end();
    if (room <= 0) {
      return;
    }
    Records records = room < given.events().size() ? given.head(source, (int) room) : given;
    lastRecordAt = now;
    long before = watermark();
    JudgedBlock block = judge(records.events(), now);
    counts.add(block);
    clock.pass(block.stamped(), now, before, row -> watermarkAfter(block, row), output.crossings);
    for (int row = 0; row < block.size(); ) {
      // A file with pages of its own can be read again, or replaced, without its neighbours.
      if (pagesEndWithFiles && records.file(row) != page.start().file()) {
        turnPage(
            row == 0 ? before : watermarkAfter(block, row - 1),
            new Cursor(records.file(row), 0, 1));
      }
      int first = row;
      row = page.add(block, row, pagesEndWithFiles ? records.fileEnd(row) : block.size());
      delay.pass(block, first, row);
      hasNewReceipt = true;
      if (page.isFull()) {
        turnPage(watermarkAfter(block, row - 1), records.cursorAfter(row - 1));
      }
    }
    output.blocks.add(block);
    cursor = records.cursorAfter(block.size() - 1);
    idle = false;
    hasNews = true;
    if (page.end() == limit) {
      pause();
    }
  }

  /**
   * Has it pause at a record that is newer than the lookup tables, but not short of so many
   * records.
   */
  void holdAfter(long tablesReadAt, long records) {
    heldAfter = tablesReadAt;
    heldFrom = records;
  }

  /** An event from the future would keep its lane waiting for too long. */
  private void pauseAtHeld(EventBlock events, long now) {
    for (int row = 0; row < events.size() && page.end() + row < limit; row++) {
      if (page.end() + row >= heldFrom && events.time(row) > heldAfter && events.time(row) <= now) {
        pauseAt(page.end() + row);
      }
    }
  }

  /** For a lane that is a corrected file, where its first version began. */
  void correct(Commit.Rank rank) {
    corrects = rank;
  }

  private void turnPage(long watermark, Cursor next) {
    if (!page.isEmpty()) {
      output.receipts.add(page.receipt(source.name(), index, watermark));
    }
    page = new ReceiptBuilder(job, page.end(), next, delay.state());
    hasNewReceipt = false;
  }

  private JudgedBlock judge(EventBlock events, long now) {
    long first = page.end();
    CompoundVersions.addPositions(
        events, source.fields().version(), row -> Positions.of(index, first + row, corrects));
    for (int row : withheld.futures(events)) {
      decided.add(Decision.future(source.name(), index, first + row));
    }
    BlockStamper.Pass pass = stamper.begin(events, first, now);
    delay.begin(events.size());
    while (!decided.isEmpty() && decided.element().sequence() < first + events.size()) {
      Decision decision = decided.remove();
      int row = (int) (decision.sequence() - first);
      delay.judgeUpTo(stamper, pass, row);
      if (decision.kind() == Decision.Kind.FUTURE) {
        pass.repeatFuture(row);
      } else {
        stamper.raise(decision.raisedTo());
      }
    }
    delay.judgeUpTo(stamper, pass, events.size());
    JudgedBlock block = pass.block();
    for (int row : withheld.dismissed(events)) {
      block.withhold(row);
    }
    // A replay finds a finished job's future records in its audit, where filtered ones are not.
    for (int row = 0; (canResume || source.fields().where() != null) && row < block.size(); row++) {
      Verdicts.Kind kind = block.verdictsOf(row).worst();
      if ((kind == Verdicts.Kind.FILTERED_FUTURE || (canResume && kind == Verdicts.Kind.FUTURE))
          && events.arrival(row) == EventBlock.NO_ARRIVAL) {
        output.decisions.add(Decision.future(source.name(), index, first + row));
      }
    }
    return block;
  }

  private long watermarkAfter(JudgedBlock block, int row) {
    long stamp = block.stamped().watermark(row);
    return block.verdictsOf(row).movesWatermark()
        ? TimeRules.advance(stamp, block.events().time(row), delay.at(row))
        : stamp;
  }

  /** Takes up the journal's decisions about this lane. */
  void follow(List<Decision> journal) {
    journal.stream()
        .filter(
            decision ->
                decision.isAboutRecord()
                    && decision.laneIndex() == index
                    && decision.sequence() >= page.end())
        .forEach(decided::add);
    // A lane that joins others starts at their watermark. It is they that passed the times before.
    decided.stream()
        .filter(first -> first.kind() == Decision.Kind.RAISED && first.sequence() == 0)
        .forEach(first -> startAt(first.raisedTo()));
  }

  private boolean startAt(long watermark) {
    boolean hasMoved = stamper.raise(watermark);
    if (hasMoved) {
      hasNews = true;
      clock.skipTo(watermark);
    }
    return hasMoved;
  }

  /**
   * The stamp rises with the promise, so an old event that wakes the lane is audited, not dropped.
   */
  void idleUpTo(long target) {
    hasNews |= !idle;
    idle = true;
    long before = watermark();
    if (stamper.raise(target)) {
      hasNews = true;
      clock.raise(before, target, output.crossings);
      output.decisions.add(Decision.raised(source.name(), index, page.end(), target));
    }
  }

  /** Notes that the lane has nothing to read, as opposed to not having been asked. */
  void caughtUp(long now) {
    if (!ended && now - Math.max(lastRecordAt, caughtUpAt) >= LaneStatus.SILENCE_MILLIS) {
      caughtUpAt = now;
      hasNews = true;
    }
  }

  @Override
  public void lose(long offsets) {
    if (!isPaused) {
      page.addLost(offsets);
      hasNewReceipt = true;
      hasNews = true;
    }
  }

  @Override
  public void skipTo(Cursor next) {
    cursor = isPaused ? cursor : next;
  }

  @Override
  public void end() {
    if (pausesAtEnd) {
      pause();
    } else {
      retire();
    }
  }

  /** Ends it for good, even in a run that another will follow. */
  void retire() {
    if (!hasEnded()) {
      // What follows an exhausted lane passes the later times in its place.
      if (!cursor.isExhausted()) {
        clock.raise(watermark(), TimeRules.END_OF_TIME, output.crossings);
      }
      hasNews = true;
      ended = true;
    }
  }

  boolean canHandOver() {
    return cursor.isExhausted() && !isPaused;
  }

  /**
   * Starts from the watermark of the lanes that it follows, which passed every time before that.
   */
  void takeOver(long watermark) {
    if (startAt(watermark)) {
      output.decisions.add(Decision.raised(source.name(), index, 0, watermark));
    }
  }

  /** Stops here, with any raise that an earlier reader made at this place. */
  void pause() {
    if (hasEnded()) {
      return;
    }
    while (!decided.isEmpty()
        && decided.element().sequence() == page.end()
        && decided.element().kind() == Decision.Kind.RAISED) {
      stamper.raise(decided.remove().raisedTo());
    }
    isPaused = true;
    hasNews = true;
  }

  /** Pauses after this many records, where an earlier reader did. */
  void pauseAt(long records) {
    limit = records;
    if (page.end() >= limit) {
      pause();
    }
  }

  @Override
  public int index() {
    return index;
  }

  @Override
  public Cursor cursor() {
    return cursor;
  }

  @Override
  public boolean hasEnded() {
    return ended || isPaused;
  }

  @Override
  public boolean isHeldBack() {
    return isHeldBack;
  }

  void holdBack(boolean isFarAhead) {
    isHeldBack = isFarAhead;
  }

  /** A lane that is held back is not being asked for records, so its silence says nothing. */
  boolean hasNoBacklog(SourceReader reader) {
    return !isHeldBack && reader.hasNoBacklog(index);
  }

  Standing standing(SourceReader reader) {
    Standing.Pace pace = Standing.Pace.KEEPING_UP;
    if (ended) {
      pace = Standing.Pace.ENDED;
    } else if (idle && hasNoBacklog(reader)) {
      pace = Standing.Pace.IDLE;
    } else if (!isPaused && reader.isCatchingUp(index)) {
      pace = Standing.Pace.CATCHING_UP;
    }
    return new Standing(watermark(), pace);
  }

  @Override
  public long recordsRead() {
    return page.end();
  }

  @Override
  public long promise() {
    return hasEnded() ? TimeRules.END_OF_TIME : watermark();
  }

  /** The watermark as the runner is told it, which a paused lane holds. */
  long heldWatermark() {
    return ended ? TimeRules.END_OF_TIME : watermark();
  }

  long watermark() {
    return stamper.watermark();
  }

  long lastRecordAt() {
    return lastRecordAt;
  }

  /** Adds to the batch all that has happened since the last report. */
  void report(SourceBatch batch) {
    if (!hasNews) {
      return;
    }
    batch.blocks.addAll(output.blocks);
    batch.decisions.addAll(output.decisions);
    batch.receipts.addAll(output.receipts);
    batch.crossings.addAll(output.crossings);
    if (hasNewReceipt) {
      batch.receipts.add(receipt());
    }
    batch.lanes.add(status());
    output = new SourceBatch();
    hasNews = false;
    hasNewReceipt = false;
  }

  LaneState state() {
    return new LaneState(status(), receipt(), cursor, stamper.leader(), delay.state());
  }

  Position position() {
    return new Position(
        status(), cursor, stamper.leader(), page.isEmpty() ? page.lostOffsets() : 0, delay.state());
  }

  private Receipt receipt() {
    return page.receipt(source.name(), index, watermark());
  }

  private LaneStatus status() {
    return new LaneStatus(
        source.name(),
        index,
        name,
        counts.read,
        counts.late,
        counts.tooLate,
        counts.future,
        counts.unreadable,
        counts.filtered,
        watermark(),
        ended,
        idle,
        lastRecordAt,
        counts.descents,
        counts.worstJump,
        counts.worstJumpVictims,
        caughtUpAt,
        clock.latest());
  }
}
