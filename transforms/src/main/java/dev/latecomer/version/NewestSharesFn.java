package dev.latecomer.version;

import dev.latecomer.columnar.BinaryCoder;
import dev.latecomer.columnar.ByteReader;
import dev.latecomer.columnar.ByteWriter;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.beam.sdk.coders.Coder;
import org.apache.beam.sdk.coders.CoderRegistry;
import org.apache.beam.sdk.transforms.Combine.CombineFn;
import org.apache.beam.sdk.transforms.windowing.IntervalWindow;
import org.apache.beam.sdk.values.KV;

/** Keeps the newest share of each key and shard of ids. Shares never change, so it copies none. */
final class NewestSharesFn<A>
    extends CombineFn<
        KV<IntervalWindow, List<Share<A>>>,
        Map<String, List<Share<A>>>,
        Map<String, List<Share<A>>>> {
  private static final long serialVersionUID = 1L;

  private final Share.Form<A> shares;

  NewestSharesFn(Share.Form<A> shares) {
    this.shares = shares;
  }

  @Override
  public Map<String, List<Share<A>>> createAccumulator() {
    return new LinkedHashMap<>();
  }

  @Override
  public Map<String, List<Share<A>>> addInput(
      Map<String, List<Share<A>>> byKey, KV<IntervalWindow, List<Share<A>>> news) {
    news.getValue().forEach(share -> add(share, byKey));
    return byKey;
  }

  @Override
  public Map<String, List<Share<A>>> mergeAccumulators(Iterable<Map<String, List<Share<A>>>> all) {
    Iterator<Map<String, List<Share<A>>>> rest = all.iterator();
    Map<String, List<Share<A>>> merged = rest.hasNext() ? rest.next() : createAccumulator();
    rest.forEachRemaining(
        other -> other.values().forEach(own -> own.forEach(share -> add(share, merged))));
    return merged;
  }

  @Override
  public Map<String, List<Share<A>>> extractOutput(Map<String, List<Share<A>>> byKey) {
    return byKey;
  }

  @Override
  public Coder<Map<String, List<Share<A>>>> getAccumulatorCoder(
      CoderRegistry registry, Coder<KV<IntervalWindow, List<Share<A>>>> input) {
    return new BinaryCoder<>(new Form<>(shares));
  }

  @Override
  public Coder<Map<String, List<Share<A>>>> getDefaultOutputCoder(
      CoderRegistry registry, Coder<KV<IntervalWindow, List<Share<A>>>> input) {
    return new BinaryCoder<>(new Form<>(shares));
  }

  private static <A> void add(Share<A> share, Map<String, List<Share<A>>> byKey) {
    List<Share<A>> own = byKey.computeIfAbsent(share.key(), first -> new ArrayList<>(1));
    for (int i = 0; i < own.size(); i++) {
      if (own.get(i).shard().equals(share.shard())) {
        if (own.get(i).generation() <= share.generation()) {
          own.set(i, share);
        }
        return;
      }
    }
    own.add(share);
  }

  private record Form<A>(Share.Form<A> shares)
      implements BinaryCoder.Form<Map<String, List<Share<A>>>> {
    @Override
    public void write(Map<String, List<Share<A>>> byKey, ByteWriter out) {
      shares.write(byKey.values().stream().flatMap(List::stream).toList(), out);
    }

    @Override
    public Map<String, List<Share<A>>> read(ByteReader in) {
      Map<String, List<Share<A>>> byKey = new LinkedHashMap<>();
      shares.read(in).forEach(share -> add(share, byKey));
      return byKey;
    }
  }
}
