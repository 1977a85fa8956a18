package dev.latecomer.statistics;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.latecomer.columnar.BinaryCoder;
import dev.latecomer.columnar.ByteReader;
import dev.latecomer.columnar.ByteWriter;
import dev.latecomer.sketch.DistinctValues;
import dev.latecomer.sketch.HyperLogLog;
import dev.latecomer.sketch.RoundedHistogram;
import dev.latecomer.sketch.Sketch;
import java.math.BigDecimal;
import java.util.Iterator;
import org.apache.beam.sdk.coders.BigDecimalCoder;
import org.apache.beam.sdk.coders.Coder;
import org.apache.beam.sdk.coders.CoderRegistry;
import org.apache.beam.sdk.coders.NullableCoder;
import org.apache.beam.sdk.transforms.Combine.CombineFn;
import org.jspecify.annotations.Nullable;

/** A {@link CombineFn} whose accumulator is a sketch. */
abstract class SketchFn<InputT, S extends Sketch<S>, OutputT>
    extends CombineFn<InputT, S, OutputT> {
  private static final long serialVersionUID = 1;

  abstract void add(S sketch, InputT value);

  S checked(S sketch) {
    return sketch;
  }

  @Override
  public S addInput(S sketch, @Nullable InputT value) {
    if (value != null) {
      add(sketch, value);
    }
    return checked(sketch);
  }

  @Override
  public S mergeAccumulators(Iterable<S> all) {
    Iterator<S> rest = all.iterator();
    S merged = rest.hasNext() ? rest.next() : createAccumulator();
    rest.forEachRemaining(merged::merge);
    return checked(merged);
  }

  @Override
  public Coder<S> getAccumulatorCoder(CoderRegistry registry, Coder<InputT> input) {
    return new BinaryCoder<>(new Form<>(this));
  }

  /** Those of one class are equal, as Beam compares coders. */
  private record Form<S extends Sketch<S>>(SketchFn<?, S, ?> owner) implements BinaryCoder.Form<S> {
    @Override
    public void write(S sketch, ByteWriter out) {
      sketch.write(out);
    }

    @Override
    public S read(ByteReader in) {
      S sketch = owner.createAccumulator();
      sketch.read(in);
      return sketch;
    }

    @Override
    public boolean equals(Object other) {
      return other instanceof Form<?> that && owner.getClass() == that.owner.getClass();
    }

    @Override
    public int hashCode() {
      return owner.getClass().getName().hashCode();
    }
  }

  static final class Distinct extends SketchFn<String, DistinctValues, Long> {
    private static final long serialVersionUID = 1;

    @Override
    public DistinctValues createAccumulator() {
      return new DistinctValues();
    }

    @Override
    void add(DistinctValues values, String value) {
      byte[] utf8 = value.getBytes(UTF_8);
      values.add(utf8, 0, utf8.length);
    }

    @Override
    DistinctValues checked(DistinctValues values) {
      if (values.isOverLimit()) {
        throw new IllegalStateException(
            "one result has over "
                + DistinctValues.LIMIT
                + ", which is the limit of distinct; use approxDistinct");
      }
      return values;
    }

    @Override
    public Long extractOutput(DistinctValues values) {
      return values.count();
    }
  }

  static final class ApproxDistinct extends SketchFn<String, HyperLogLog, Long> {
    private static final long serialVersionUID = 1;

    @Override
    public HyperLogLog createAccumulator() {
      return new HyperLogLog();
    }

    @Override
    void add(HyperLogLog sketch, String value) {
      byte[] utf8 = value.getBytes(UTF_8);
      sketch.add(utf8, 0, utf8.length);
    }

    @Override
    public Long extractOutput(HyperLogLog sketch) {
      return sketch.count();
    }
  }

  static final class Percentile extends SketchFn<BigDecimal, RoundedHistogram, BigDecimal> {
    private static final long serialVersionUID = 1;

    private final BigDecimal percent;

    Percentile(BigDecimal percent) {
      this.percent = percent;
    }

    @Override
    public RoundedHistogram createAccumulator() {
      return new RoundedHistogram();
    }

    @Override
    void add(RoundedHistogram histogram, BigDecimal value) {
      histogram.add(value);
    }

    @Override
    public @Nullable BigDecimal extractOutput(RoundedHistogram histogram) {
      return histogram.percentile(percent);
    }

    @Override
    public Coder<BigDecimal> getDefaultOutputCoder(
        CoderRegistry registry, Coder<BigDecimal> input) {
      return NullableCoder.of(BigDecimalCoder.of());
    }
  }
}
