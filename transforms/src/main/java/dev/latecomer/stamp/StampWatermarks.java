package dev.latecomer.stamp;

import static java.util.Objects.requireNonNull;

import dev.latecomer.route.internal.Batches;
import dev.latecomer.time.Stamped;
import java.io.Serializable;
import java.util.List;
import org.apache.beam.sdk.annotations.Internal;
import org.apache.beam.sdk.coders.Coder;
import org.apache.beam.sdk.coders.CoderRegistry;
import org.apache.beam.sdk.transforms.PTransform;
import org.apache.beam.sdk.transforms.SerializableFunction;
import org.apache.beam.sdk.transforms.display.DisplayData;
import org.apache.beam.sdk.values.PCollection;
import org.joda.time.Duration;
import org.joda.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * Stamps each element with its lane's watermark, so that its verdict is the same on every run and
 * every runner. A lane is an ordered sequence, such as a Kafka partition. Its watermark is the
 * largest event time before the element, less a delay.
 *
 * <p>Limits:
 *
 * <ul>
 *   <li>In a stream, Beam's timestamps must be arrival times: they never decrease along a lane, and
 *       the source's watermark never passes one that is still to come. An element that comes after
 *       a later one of its lane was stamped is kept, gets the lane's present watermark, and is
 *       counted as {@code outOfSequence}.
 *   <li>A window closes when every lane's watermark has passed its end. See {@link
 *       #withIdleTimeout}.
 *   <li>The input must be in the global window.
 * </ul>
 *
 * <p>A bounded lane is sorted on disk, so it may be larger than memory. That does not hold with
 * {@code --streaming}, or on a runner that keeps a group in memory, as Direct and portable Flink
 * do.
 *
 * <p>If all lanes are silent they meet at the furthest, and the last windows stay open. Silence is
 * counted in the source's own time, and a jump, as after a restart, counts for half the timeout at
 * most.
 *
 * <p>A lane is added by a restore with more lanes, or by its first element, and starts at the
 * slowest lane's watermark. A savepoint of commit bb3c745 does not say where that is. So if the
 * first element after it is older, the pipeline fails and says to add the lane at the next
 * savepoint.
 */
public final class StampWatermarks<InputT, T>
    extends PTransform<PCollection<InputT>, PCollection<Stamped<T>>>
    implements Stamper<PCollection<InputT>, T> {
  private static final long serialVersionUID = 1;

  /** How a source is divided and ordered. It needs event times to become a transform. */
  public static final class Lanes<InputT> implements Serializable {
    private static final long serialVersionUID = 1;

    private final int count;
    private final SerializableFunction<InputT, Integer> laneOf;
    private final SerializableFunction<InputT, Long> sequenceOf;

    private Lanes(
        int count,
        SerializableFunction<InputT, Integer> laneOf,
        SerializableFunction<InputT, Long> sequenceOf) {
      this.count = count;
      this.laneOf = laneOf;
      this.sequenceOf = sequenceOf;
    }

    /** Each lane's watermark trails the largest event time in it by the delay. */
    public StampWatermarks<InputT, InputT> byEventTime(
        SerializableFunction<InputT, Instant> eventTimeOf, Duration delay) {
      return new StampWatermarks<>(
          new LaneRules<>(count, laneOf, sequenceOf, eventTimeOf, delay, null, null),
          element -> element,
          null);
    }
  }

  private final LaneRules<InputT> rules;
  private final SerializableFunction<InputT, T> valueOf;

  /** Null if the values are the input's elements. */
  private final @Nullable Coder<T> coder;

  private StampWatermarks(
      LaneRules<InputT> rules, SerializableFunction<InputT, T> valueOf, @Nullable Coder<T> coder) {
    this.rules = rules;
    this.valueOf = valueOf;
    this.coder = coder;
  }

  /**
   * Starts with the source's lanes.
   *
   * @param count windows wait for the lanes from 0 to {@code count - 1}. Any other is taken in when
   *     it appears, at the watermark of the slowest, and so are those that a restored state lacks
   * @param sequenceOf rises along a lane, and may have gaps, as Kafka's offsets do
   */
  public static <InputT> Lanes<InputT> inLanes(
      int count,
      SerializableFunction<InputT, Integer> laneOf,
      SerializableFunction<InputT, Long> sequenceOf) {
    if (count < 1) {
      throw new IllegalArgumentException("The number of lanes must be at least 1, not " + count);
    }
    return new Lanes<>(count, laneOf, sequenceOf);
  }

  /**
   * Stamps this part of each element, such as a key and a value, and shuffles nothing else of it.
   */
  public <V> StampWatermarks<InputT, V> withValues(
      SerializableFunction<InputT, V> valueFn, Coder<V> coder) {
    return new StampWatermarks<>(rules, valueFn, coder);
  }

  /**
   * An event dated more than this after its arrival does not move the watermark, so one wrong clock
   * cannot make all that follows too late. It stays in the output, and is counted as {@code
   * future}. Its arrival is its Beam timestamp, which repeats with log-append time but not with
   * processing time.
   */
  public StampWatermarks<InputT, T> withMaxFutureSkew(Duration skew) {
    return new StampWatermarks<>(rules.with(skew, rules.idleTimeout()), valueOf, coder);
  }

  /**
   * A lane of a stream that has had no element for this long is taken along with the slowest of the
   * others, or with the furthest if all are silent. Its next elements are judged by that watermark,
   * so their verdicts may differ from run to run.
   */
  public StampWatermarks<InputT, T> withIdleTimeout(Duration timeout) {
    return new StampWatermarks<>(rules.with(rules.maxFutureSkew(), timeout), valueOf, coder);
  }

  /** The same transform, with its output in batches for {@code stampedBatches()}. */
  public PTransform<PCollection<InputT>, PCollection<List<Stamped<T>>>> inBatches() {
    return new PTransform<>("StampWatermarks") {
      private static final long serialVersionUID = 1;

      @Override
      public PCollection<List<Stamped<T>>> expand(PCollection<InputT> input) {
        return stamp(input);
      }

      @Override
      public void populateDisplayData(DisplayData.Builder builder) {
        builder.delegate(StampWatermarks.this);
      }
    };
  }

  @Override
  public PCollection<Stamped<T>> expand(PCollection<InputT> input) {
    return Batches.toStamped(stamp(input));
  }

  @Override
  public void populateDisplayData(DisplayData.Builder builder) {
    builder
        .add(DisplayData.item("lanes", rules.count()).withLabel("Lanes"))
        .add(DisplayData.item("delay", rules.delay()).withLabel("Watermark delay"))
        .addIfNotNull(
            DisplayData.item("maxFutureSkew", rules.maxFutureSkew())
                .withLabel("Largest future skew"))
        .addIfNotNull(
            DisplayData.item("idleTimeout", rules.idleTimeout()).withLabel("Idle timeout"));
  }

  @Internal
  @Override
  @SuppressWarnings("unchecked") // Without a coder of its own, T is InputT.
  public Coder<T> valueCoder(CoderRegistry registry, @Nullable Coder<?> input) {
    if (coder == null && input == null) {
      throw new IllegalArgumentException(
          "The coder of the stamped elements is not known without their input; give StampWatermarks"
              + " withValues(element -> element, coder)");
    }
    return coder != null ? coder : (Coder<T>) requireNonNull(input);
  }

  @Internal
  @Override
  public <OutT> Stamps<OutT> stampWith(PCollection<InputT> input, Bookkeeper<T, OutT> keeper) {
    return new StampSteps<>(rules, coderFor(input), keeper).applyTo(input, valueOf);
  }

  private PCollection<List<Stamped<T>>> stamp(PCollection<InputT> input) {
    return stampWith(input, new Bookkeeper.None<>(coderFor(input))).batches();
  }

  private Coder<T> coderFor(PCollection<InputT> input) {
    return coder != null
        ? coder
        : valueCoder(input.getPipeline().getCoderRegistry(), input.getCoder());
  }
}
