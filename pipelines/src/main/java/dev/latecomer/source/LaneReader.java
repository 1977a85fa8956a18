package dev.latecomer.source;

import static java.util.Objects.requireNonNull;

import dev.latecomer.time.TimeRules;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.beam.sdk.io.UnboundedSource;
import org.apache.beam.sdk.options.PipelineOptions;
import org.apache.beam.sdk.transforms.windowing.GlobalWindow;
import org.joda.time.Instant;
import org.jspecify.annotations.Nullable;

/** Reads some lanes of a source in blocks. Its watermark is the lowest of theirs. */
final class LaneReader extends UnboundedSource.UnboundedReader<Block> {
  private static final int LARGEST_BLOCK = 16_384;

  /**
   * Blocks start small and grow with what has been read, so that a short log is replayed finely.
   */
  private static final int GROWTH = 4;

  /**
   * The Direct runner closes readers at random and resumes them from their checkpoints. Their feeds
   * wait here, because opening one again may mean unpacking or sorting a file again.
   */
  private static final Map<String, Feed> SET_ASIDE = new ConcurrentHashMap<>();

  private final LaneSource source;
  private final SourceContext context;
  private final boolean isReopenedOften;
  private final PipelineOptions options;
  private final Optional<IdleLanes> idleLanes;
  private LaneSource.Mark mark;
  private boolean isAtMark = true;
  private @Nullable Feed feed;
  private @Nullable Block current;
  private long timestamp;
  private int polls;

  LaneReader(
      LaneSource source, SourceContext context, LaneSource.Mark from, PipelineOptions options) {
    this.source = source;
    this.context = context;
    this.mark = from;
    this.options = options;
    this.isReopenedOften = options.getRunner().getSimpleName().equals("DirectRunner");
    this.idleLanes = context.idleLanes();
  }

  @Override
  public boolean start() throws IOException {
    feed = SET_ASIDE.remove(mark.token());
    if (feed == null) {
      feed = context.open(mark.lanes(), options, System.currentTimeMillis());
    }
    return advance();
  }

  @Override
  public boolean advance() throws IOException {
    List<Lane> lanes = requireNonNull(feed).lanes();
    polls = Math.min(polls + 1, 3);
    isAtMark = false;
    // A lane that has ended may still have that news to send, and it must not travel at the end of
    // time.
    timestamp = Math.min(promise(), GlobalWindow.INSTANCE.maxTimestamp().getMillis());
    Block block = new Block();
    long read = lanes.stream().mapToLong(Lane::recordsRead).sum();
    feed.fill(block, (int) Math.min(LARGEST_BLOCK, read / GROWTH + 1), System.currentTimeMillis());
    if (idleLanes.isPresent()) {
      idleLanes.get().step(lanes, feed::hasNoBacklog, block, System.currentTimeMillis());
    }
    if (context.hasCompany()) {
      lanes.stream()
          .filter(feed::hasNoBacklog)
          .forEach(lane -> lane.caughtUp(System.currentTimeMillis()));
    }
    if (!block.decisions.isEmpty()) {
      context.journal().write(block.decisions);
    }
    lanes.forEach(lane -> lane.report(block));
    current = block.lanes.isEmpty() ? null : block;
    return current != null;
  }

  @Override
  public Block getCurrent() {
    if (current == null) {
      throw new NoSuchElementException();
    }
    return current;
  }

  @Override
  public Instant getCurrentTimestamp() {
    return Instant.ofEpochMilli(timestamp);
  }

  /**
   * Flink learns of a reader's watermark only on its second poll. Until then a neighbour in the
   * same task, as after rescaling, must promise nothing, or its watermark would pass for both.
   */
  @Override
  public Instant getWatermark() {
    return Instant.ofEpochMilli(
        polls < 3 && !isReopenedOften ? TimeRules.START_OF_TIME : promise());
  }

  private long promise() {
    return feed == null
        ? TimeRules.START_OF_TIME
        : feed.lanes().stream().mapToLong(Lane::promise).min().orElse(TimeRules.END_OF_TIME);
  }

  @Override
  public LaneSource.Mark getCheckpointMark() {
    if (feed != null) {
      mark =
          new LaneSource.Mark(
              UUID.randomUUID().toString(), feed.lanes().stream().map(Lane::state).toList());
      isAtMark = true;
    }
    return mark;
  }

  @Override
  public LaneSource getCurrentSource() {
    return source;
  }

  @Override
  public void close() throws IOException {
    if (feed != null && isReopenedOften && isAtMark) {
      SET_ASIDE.put(mark.token(), feed);
    } else if (feed != null) {
      feed.close();
    }
  }
}
