package dev.latecomer.version;

import dev.latecomer.columnar.BinaryCoder;
import dev.latecomer.columnar.ByteReader;
import dev.latecomer.columnar.ByteWriter;
import java.util.ArrayList;
import java.util.List;
import org.apache.beam.sdk.transforms.Combine.CombineFn;

/**
 * What one shard of ids counts for a key and window. It replaces those of earlier generations,
 * which is how a record is taken out of an aggregate that cannot subtract.
 *
 * @param isCorrected whether a record came or went after the window closed
 * @param hasEvents whether it has any record but withdrawals
 */
record Share<A>(
    String key,
    String shard,
    long generation,
    Figures<A> now,
    Figures<A> atClose,
    long lateCount,
    boolean isCorrected,
    boolean hasEvents) {
  /** The records that came before the window closed are combined once, for both figures. */
  static <V extends Version, A> Share<A> of(
      String key,
      String shard,
      long generation,
      List<Entry<V>> entries,
      long end,
      long finalAt,
      CombineFn<V, A, ?> fn) {
    int early = 0;
    while (early < entries.size()
        && entries.get(early).weightBefore(end) == entries.get(early).weightBefore(finalAt)) {
      early++;
    }
    Share<A> first =
        ofAll(
            key,
            shard,
            generation,
            early == 0 ? entries : entries.subList(0, early),
            end,
            finalAt,
            fn);
    return early == 0 || early == entries.size()
        ? first
        : first.plus(
            ofAll(key, shard, generation, entries.subList(early, entries.size()), end, finalAt, fn),
            fn);
  }

  /** Its records and the other's, under the other's generation. */
  Share<A> plus(Share<A> other, CombineFn<?, A, ?> fn) {
    return new Share<>(
        key,
        shard,
        other.generation,
        Figures.sum(List.of(now, other.now), fn),
        other.atClose.weight() == 0 ? atClose : Figures.sum(List.of(atClose, other.atClose), fn),
        lateCount + other.lateCount,
        isCorrected || other.isCorrected,
        hasEvents || other.hasEvents);
  }

  private static <V extends Version, A> Share<A> ofAll(
      String key,
      String shard,
      long generation,
      List<Entry<V>> entries,
      long end,
      long finalAt,
      CombineFn<V, A, ?> fn) {
    long lateCount = 0;
    boolean isCorrected = false;
    boolean hasEvents = false;
    boolean hasLateNews = false;
    for (Entry<V> entry : entries) {
      lateCount += entry.stamp >= end && entry.countsBefore(finalAt) ? 1 : 0;
      isCorrected |=
          entry.fate == Fate.COUNTED
              && (entry.stamp >= end || (!entry.countsBefore(finalAt) && entry.countsBefore(end)));
      hasEvents = hasEvents || !entry.record.withdraws();
      hasLateNews |= entry.weightBefore(end) != entry.weightBefore(finalAt);
    }
    Figures<A> now = Figures.before(finalAt, entries, fn);
    return new Share<>(
        key,
        shard,
        generation,
        now,
        hasLateNews ? Figures.before(end, entries, fn) : now,
        lateCount,
        isCorrected,
        hasEvents);
  }

  record Form<A>(BinaryCoder.Form<A> accumulators) implements BinaryCoder.Form<List<Share<A>>> {
    @Override
    public void write(List<Share<A>> shares, ByteWriter out) {
      out.writeLong(shares.size());
      for (Share<A> share : shares) {
        out.writeText(share.key);
        out.writeText(share.shard);
        out.writeLong(share.generation);
        share.now.write(accumulators, out);
        boolean isUnchanged = share.now.weight() == share.atClose.weight();
        out.put(isUnchanged ? 1 : 0);
        if (!isUnchanged) {
          share.atClose.write(accumulators, out);
        }
        out.writeLong(share.lateCount);
        out.put(share.isCorrected ? 1 : 0);
        out.put(share.hasEvents ? 1 : 0);
      }
    }

    @Override
    public List<Share<A>> read(ByteReader in) {
      List<Share<A>> shares = new ArrayList<>();
      for (int left = in.readInt(); left > 0; left--) {
        String key = in.readText();
        String shard = in.readText();
        long generation = in.readLong();
        Figures<A> now = Figures.read(accumulators, in);
        shares.add(
            new Share<>(
                key,
                shard,
                generation,
                now,
                in.get() == 1 ? now : Figures.read(accumulators, in),
                in.readLong(),
                in.get() == 1,
                in.get() == 1));
      }
      return shares;
    }
  }
}
