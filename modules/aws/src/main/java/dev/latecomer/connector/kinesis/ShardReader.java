package dev.latecomer.connector.kinesis;

import dev.latecomer.connector.Input;
import dev.latecomer.connector.LaneReader;
import dev.latecomer.connector.Records;
import dev.latecomer.row.Cursor;
import dev.latecomer.store.SourcePlan;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Objects;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/** One shard, from a cursor up to the job's stop, or else to where it ends now. */
final class ShardReader implements LaneReader {
  private final Input input;
  private final int lane;
  private final Cursor from;
  private final ShardLanes lanes;
  private final ShardParser parser;
  private final Queue<ShardFetcher.Message> fetched = new ArrayDeque<>();
  private @Nullable ShardFetcher fetcher;
  private boolean hasEnded;

  ShardReader(Input input, int lane, Cursor from) {
    this.input = input;
    this.lane = lane;
    this.from = from;
    this.lanes = new ShardLanes(input);
    this.parser = new ShardParser(input);
    this.hasEnded = from.isExhausted();
  }

  @Override
  public @Nullable Records read(int most) throws IOException {
    if (fetched.isEmpty() && !hasEnded) {
      if (fetcher == null) {
        KinesisStream stream = KinesisConnector.streamOf(input);
        SourcePlan.Shards plan = KinesisConnector.shardsOf(input);
        fetcher =
            new ShardFetcher(
                stream,
                stream.shards(),
                lanes.idOf(lane),
                from,
                plan.start(),
                Objects.requireNonNullElse(plan.stop(), stream.now() + 2000));
      }
      ShardFetcher.Reply reply = fetcher.fetchSome(ShardFetcher.MOST);
      fetched.addAll(reply.messages());
      hasEnded = reply.next() != ShardFetcher.Next.MORE;
    }
    return fetched.isEmpty() ? null : parser.parse(lanes.nameOf(lane), fetched, most);
  }

  @Override
  public void close() {
    fetched.clear();
  }
}
