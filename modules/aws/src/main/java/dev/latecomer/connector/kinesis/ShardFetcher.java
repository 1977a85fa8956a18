package dev.latecomer.connector.kinesis;

import static java.util.Objects.requireNonNull;

import dev.latecomer.connector.Message;
import dev.latecomer.problem.Patience;
import dev.latecomer.row.Cursor;
import java.io.IOException;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.services.kinesis.model.GetRecordsResponse;
import software.amazon.awssdk.services.kinesis.model.Record;
import software.amazon.awssdk.services.kinesis.model.Shard;

/**
 * Takes one shard's records, a call at a time.
 *
 * <p>A cursor's token is the sequence number of the last record that was taken, or is empty before
 * the first. Its file is how many of that record's parts were taken, its offset is the next part's
 * position, and its line is the time up to which the shard has been seen. While copies of some
 * records may follow, the token also has a space and their {@linkplain ResentRecords#oldest first}.
 *
 * <p>A loss cannot be counted, because sequence numbers have gaps. It is reported if the shard was
 * last seen longer ago than the retention and its last read record is gone, or if the shard expired
 * before its end was read.
 */
final class ShardFetcher {
  /** The most that one call can return. */
  static final int MOST = 10_000;

  /** A shard takes five calls a second from all its consumers together. */
  private static final long PACE_MILLIS = 250;

  private static final long PACE_WHEN_QUIET_MILLIS = 500;

  private static final String MISPLACED =
      "it was packed for a shard that its partition key does not belong to, so the Kinesis Producer"
          + " Library sends it again";
  private static final String COPY =
      "it is a second copy, which the Kinesis Producer Library sent because another record of its"
          + " pack was misplaced";

  /** What comes after a reply's messages. */
  enum Next {
    MORE,
    NOTHING_YET,
    STOP,
    END
  }

  /**
   * What one call gave.
   *
   * @param hasLoss whether retention may have taken records from before these
   */
  record Reply(boolean hasLoss, List<Message> messages, Cursor reached, Next next) {}

  private final KinesisStream stream;
  private final @Nullable Shard shard;
  private final boolean hasParent;
  private final long start;
  private final long stop;
  private final boolean findsCopies;
  private @Nullable ResentRecords resent;

  /** The sequence number of the last record that {@link #resent} has seen. */
  private String judged = "";

  private Cursor cursor;
  private @Nullable String iterator;

  /** Whether the record that the cursor names is still to be met. */
  private boolean seeksLast;

  /** Whether it has taken a record since it last looked for that one. */
  private boolean hasMoved;

  private boolean hasToldOfLoss;
  private boolean isDrained;
  private long dueAt;

  /** It takes the records that arrived from one time, which may be 0, up to another. */
  ShardFetcher(
      KinesisStream stream,
      List<Shard> shards,
      String id,
      Cursor from,
      long start,
      long stop,
      boolean findsCopies) {
    this.findsCopies = findsCopies;
    this.stream = stream;
    this.shard =
        shards.stream().filter(listed -> listed.shardId().equals(id)).findFirst().orElse(null);
    this.hasParent = shard != null && ShardLanes.hasParentIn(shards, shard);
    this.cursor = from;
    this.start = start;
    this.stop = stop;
  }

  boolean isOpen() {
    return shard != null && !ShardLanes.isClosed(shard);
  }

  boolean isDue() {
    return System.currentTimeMillis() >= dueAt;
  }

  /** Goes on through empty replies, until there is a record or it is known that there is none. */
  Reply fetchSome(int most) throws IOException {
    boolean hasLoss = false;
    while (true) {
      Patience.pause(Math.max(0, dueAt - System.currentTimeMillis()));
      Reply reply = fetch(most);
      hasLoss |= reply.hasLoss;
      if (!reply.messages.isEmpty() || reply.next != Next.MORE) {
        return new Reply(hasLoss, reply.messages, reply.reached, reply.next);
      }
    }
  }

  /** The next messages, or none once it has found no more to come. */
  List<Message> drain() throws IOException {
    if (isDrained) {
      return List.of();
    }
    Reply reply = fetchSome(MOST);
    isDrained = reply.next != Next.MORE;
    return reply.messages;
  }

  /** It asks for at least 2, because the first may be the last one again. */
  Reply fetch(int most) throws IOException {
    long askedAt = System.currentTimeMillis();
    dueAt = askedAt + PACE_MILLIS;
    // Kinesis passes over what has expired without a word. Nothing has if the last record is still
    // there, or a parent, all of whose records are older.
    boolean isAtRisk = cursor.line() < stream.horizon();
    String last = lastTaken();
    if (shard == null) {
      return new Reply(true, List.of(), cursor, Next.END);
    }
    resent = resent == null ? recall(shard) : resent;
    if (resent == null) {
      return new Reply(false, List.of(), cursor, Next.MORE);
    }
    if (iterator == null || (isAtRisk && hasMoved)) {
      iterator = stream.iterator(shard.shardId(), last, start).orElse(null);
      seeksLast = !last.isEmpty();
      hasMoved = false;
      if (iterator == null) {
        return new Reply(true, List.of(), cursor, Next.END);
      }
    }
    long seenThrough = stream.now();
    GetRecordsResponse response = stream.records(iterator, Math.max(2, most)).orElse(null);
    if (response == null) {
      iterator = null;
      return new Reply(false, List.of(), cursor, Next.MORE);
    }
    iterator = response.nextShardIterator();
    List<Record> records = response.records();
    boolean isCaughtUp =
        records.isEmpty() && Objects.equals(response.millisBehindLatest(), 0L) && isOpen();
    boolean lacksLast = last.isEmpty() && !hasParent;
    if (seeksLast && (!records.isEmpty() || isCaughtUp || iterator == null)) {
      seeksLast = false;
      lacksLast = records.isEmpty() || !records.get(0).sequenceNumber().equals(last);
    }
    boolean hasLoss = isAtRisk && lacksLast && !hasToldOfLoss;
    hasToldOfLoss = hasLoss || (hasToldOfLoss && records.isEmpty());
    List<Message> messages = new ArrayList<>();
    if (!take(records, shard, resent, messages)) {
      return new Reply(hasLoss, messages, cursor, Next.STOP);
    } else if (iterator == null || !isCaughtUp) {
      return new Reply(hasLoss, messages, cursor, iterator == null ? Next.END : Next.MORE);
    }
    seeThrough(seenThrough);
    dueAt = askedAt + PACE_WHEN_QUIET_MILLIS;
    return new Reply(
        hasLoss, messages, cursor, stop == Long.MAX_VALUE ? Next.NOTHING_YET : Next.STOP);
  }

  private String lastTaken() {
    return requireNonNull(cursor.token()).replaceFirst(" .*", "");
  }

  /** Reads again what came before the cursor's record. Null if that must be tried once more. */
  private @Nullable ResentRecords recall(Shard from) throws IOException {
    ResentRecords known = new ResentRecords();
    String oldest = requireNonNull(cursor.token()).replaceFirst(".* ", "");
    String next =
        oldest.equals(lastTaken()) ? null : stream.iterator(from.shardId(), oldest, 0).orElse(null);
    while (next != null) {
      GetRecordsResponse response = stream.records(next, MOST).orElse(null);
      Patience.pause(PACE_MILLIS);
      if (response == null) {
        return null;
      }
      for (Record record : response.records()) {
        if (new BigInteger(record.sequenceNumber()).compareTo(new BigInteger(lastTaken())) >= 0) {
          return known;
        }
        known.copiesIn(partsOf(record, from), record.sequenceNumber(), arrivalOf(record));
      }
      boolean isAtEnd =
          response.records().isEmpty() && Objects.equals(response.millisBehindLatest(), 0L);
      next = isAtEnd ? null : response.nextShardIterator();
    }
    return known;
  }

  private static List<PackedRecords.Part> partsOf(Record record, Shard from) {
    return PackedRecords.of(
        record.data().asByteArrayUnsafe(), record.partitionKey(), from.hashKeyRange());
  }

  private static long arrivalOf(Record record) {
    return record.approximateArrivalTimestamp().toEpochMilli();
  }

  private void seeThrough(long time) {
    cursor = new Cursor(cursor.file(), cursor.offset(), time, cursor.token());
  }

  /** Returns false if it came to the stop. */
  private boolean take(
      List<Record> records, Shard from, ResentRecords known, List<Message> messages) {
    String lane = stream.laneName(from.shardId());
    String last = lastTaken();
    for (Record record : records) {
      long arrival = arrivalOf(record);
      String number = record.sequenceNumber();
      boolean isLast = number.equals(last);
      if (arrival >= stop) {
        if (!isLast) {
          seeThrough(Math.max(cursor.line(), arrival));
        }
        return false;
      }
      List<PackedRecords.Part> parts = partsOf(record, from);
      // A new iterator gives the last record again.
      BitSet copies =
          findsCopies && !number.equals(judged)
              ? known.copiesIn(parts, number, arrival)
              : new BitSet(0);
      judged = number;
      String token = known.oldest().map(oldest -> number + " " + oldest).orElse(number);
      for (int i = isLast ? cursor.file() : 0; i < parts.size(); i++) {
        cursor = new Cursor(i + 1, cursor.offset() + 1, arrival, token);
        PackedRecords.Part part = parts.get(i);
        String fault = part.isMisplaced() ? MISPLACED : copies.get(i) ? COPY : null;
        messages.add(new Message(lane, part.key(), part.value(), arrival, arrival, cursor, fault));
        hasMoved = true;
      }
    }
    return true;
  }
}
