package dev.latecomer.connector.kinesis;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Lists;
import dev.latecomer.columnar.Original;
import dev.latecomer.config.SourceSpec;
import dev.latecomer.config.StreamSpec;
import dev.latecomer.connector.Increment;
import dev.latecomer.connector.Input;
import dev.latecomer.connector.LaneStart;
import dev.latecomer.connector.Survey;
import dev.latecomer.format.Envelope;
import dev.latecomer.format.FormatDetector;
import dev.latecomer.format.Formats;
import dev.latecomer.format.MessageParser;
import dev.latecomer.problem.UserError;
import dev.latecomer.problem.Words;
import dev.latecomer.row.Cursor;
import dev.latecomer.store.SourcePlan;
import java.io.IOException;
import java.nio.charset.Charset;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import software.amazon.awssdk.services.kinesis.model.Shard;

/**
 * A look at a stream before a run: where its shards start, how they are written, and what is new.
 */
final class StreamSurvey {
  private StreamSurvey() {}

  /** Nothing if the stream is followed and has no record yet to detect a format from. */
  static Optional<Survey> first(SourceSpec source, Consumer<String> say) throws IOException {
    KinesisStream stream = new KinesisStream(source);
    StreamSpec spec = requireNonNull(source.stream());
    String id = stream.id();
    long start = timeOf(spec.startAt(), stream);
    Long stop =
        spec.stopAt() == null || spec.isIncremental() ? null : timeOf(spec.stopAt(), stream);
    List<Shard> shards = stream.shards();

    Map<Integer, Cursor> first = new HashMap<>();
    List<Original> sample = new ArrayList<>();
    IdentityHashMap<Original, Envelope> envelopes = new IdentityHashMap<>();
    long bytes = 0;
    for (Shard shard : shards) {
      boolean isFirst = !ShardLanes.hasParentIn(shards, shard);
      if (!isFirst && sample.size() >= FormatDetector.SAMPLE / 2) {
        continue;
      }
      long askedAt = stream.now();
      List<ShardFetcher.Message> messages =
          new ShardFetcher(stream, shards, shard.shardId(), ShardLanes.START, start, Long.MAX_VALUE)
              .fetchSome(FormatDetector.SAMPLE / shards.size() + 1)
              .messages();
      if (isFirst) {
        // A start that names its record shows later whether retention has taken any.
        first.put(
            ShardLanes.numberOf(shard.shardId()),
            messages.isEmpty()
                ? new Cursor(0, 0, askedAt, "")
                : new Cursor(0, 0, messages.get(0).arrival(), messages.get(0).after().token()));
      }
      for (Original message : originals(source, shard, messages, envelopes)) {
        if (bytes < Survey.SAMPLE_BYTES && sample.size() < FormatDetector.SAMPLE) {
          sample.add(message);
          bytes += message.length();
        }
      }
    }
    if (first.isEmpty()) {
      throw new UserError(stream + " has no shards yet; wait until it is active");
    }
    if (sample.isEmpty() && start != 0) {
      sample.addAll(oldest(source, stream, shards, envelopes));
    }
    if (sample.isEmpty() && !source.isBounded() && !source.format().needsNoSample()) {
      return Optional.empty();
    }
    SourcePlan.LogPlan log =
        new SourcePlan.LogPlan(
            Formats.detectMessages(stream.toString(), sample, source),
            List.of(),
            id,
            0,
            new SourcePlan.Shards(first, start, stop));
    return Optional.of(
        Survey.ofLog(
            source,
            log,
            stream + ", " + Words.count(shards.size(), "shard"),
            sample,
            envelopes::get,
            say));
  }

  /** With nothing after the start, the records before it show the format. */
  private static List<Original> oldest(
      SourceSpec source,
      KinesisStream stream,
      List<Shard> shards,
      IdentityHashMap<Original, Envelope> envelopes)
      throws IOException {
    for (Shard shard : Lists.reverse(shards)) {
      List<ShardFetcher.Message> messages =
          new ShardFetcher(stream, shards, shard.shardId(), ShardLanes.START, 0, Long.MAX_VALUE)
              .fetchSome(FormatDetector.SAMPLE)
              .messages();
      if (!messages.isEmpty()) {
        return originals(source, shard, messages, envelopes);
      }
    }
    return List.of();
  }

  /** It notes the envelope of each. */
  private static List<Original> originals(
      SourceSpec source,
      Shard shard,
      List<ShardFetcher.Message> messages,
      IdentityHashMap<Original, Envelope> envelopes) {
    Charset charset = Charset.forName(MessageParser.encodingOf(source));
    List<Original> originals = new ArrayList<>();
    for (ShardFetcher.Message message :
        messages.subList(0, Math.min(messages.size(), FormatDetector.SAMPLE))) {
      Original original =
          MessageParser.original(
              new Original()
                  .at(
                      KinesisStream.nameIn(source) + "/" + shard.shardId(),
                      message.after().offset() - 1,
                      0),
              message.part().value(),
              charset);
      originals.add(original);
      if (Envelope.isWanted(source)) {
        envelopes.put(original, message.envelope());
      }
    }
    return originals;
  }

  /** A lane has news if it has a record, a loss to tell of, or children to hand over to. */
  static Increment since(Input input, Map<Integer, Cursor> cursors) throws IOException {
    KinesisStream stream = KinesisConnector.streamOf(input);
    SourcePlan.Shards plan = KinesisConnector.shardsOf(input);
    long stop =
        timeOf(
            Objects.requireNonNullElse(requireNonNull(input.source().stream()).stopAt(), "latest"),
            stream);
    List<Shard> shards = stream.shards();
    ShardLanes lanes = new ShardLanes(input);
    Map<Integer, Cursor> places = new HashMap<>(cursors);
    List<LaneStart> first = lanes.first();
    IntStream.range(0, first.size()).forEach(i -> places.putIfAbsent(i, first.get(i).cursor()));
    Set<Integer> withNews = new HashSet<>();

    for (Map.Entry<Integer, Cursor> lane : places.entrySet()) {
      boolean hasNews;
      if (lane.getValue().isExhausted()) {
        hasNews =
            lanes.successorsIn(shards).stream()
                .anyMatch(
                    next ->
                        next.parents().contains(lane.getKey())
                            && !cursors.containsKey(next.index()));
      } else {
        ShardFetcher.Reply reply =
            new ShardFetcher(
                    stream, shards, lanes.idOf(lane.getKey()), lane.getValue(), plan.start(), stop)
                .fetchSome(1);
        hasNews =
            !reply.messages().isEmpty() || reply.hasLoss() || reply.next() == ShardFetcher.Next.END;
        // Only a run notes that a quiet shard has been seen, without which it would later pass for
        // lost.
        hasNews |= lane.getValue().line() < (stream.horizon() + stream.now()) / 2;
      }
      if (hasNews) {
        withNews.add(lane.getKey());
      }
    }
    return new Increment(
        input.plan(),
        input
            .plan()
            .with(
                requireNonNull(input.plan().log())
                    .with(new SourcePlan.Shards(plan.first(), plan.start(), stop))),
        List.of(),
        withNews,
        stream.toString(),
        List.of());
  }

  private static long timeOf(String position, KinesisStream stream) throws IOException {
    if (position.equals("earliest") || position.equals("latest")) {
      return position.equals("earliest") ? 0 : stream.awaitPresent();
    }
    long time = Instant.parse(position).toEpochMilli();
    if (time > stream.now() && time > stream.awaitPresent()) {
      throw new UserError(
          position
              + " is in the future, so it has no records yet; give --startAt and --stopAt a time"
              + " that has passed");
    }
    return Math.max(0, time);
  }
}
