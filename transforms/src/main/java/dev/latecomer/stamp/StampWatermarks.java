package dev.latecomer.stamp;

import dev.latecomer.time.Stamped;
import dev.latecomer.time.StampedCoder;
import dev.latecomer.time.TimeRules;
import dev.latecomer.window.Unwindow;
import java.io.Serializable;
import java.util.List;
import org.apache.beam.sdk.coders.Coder;
import org.apache.beam.sdk.coders.KvCoder;
import org.apache.beam.sdk.coders.ListCoder;
import org.apache.beam.sdk.coders.VarIntCoder;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.transforms.Flatten;
import org.apache.beam.sdk.transforms.Impulse;
import org.apache.beam.sdk.transforms.PTransform;
import org.apache.beam.sdk.transforms.ParDo;
import org.apache.beam.sdk.transforms.SerializableFunction;
import org.apache.beam.sdk.transforms.display.DisplayData;
import org.apache.beam.sdk.transforms.windowing.GlobalWindows;
import org.apache.beam.sdk.values.KV;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.PCollectionList;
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
 *       the source's watermark never passes one that is still to come. KafkaIO's default processing
 *       time and its log-append time qualify; its create time does not. An element that comes after
 *       a later one of its lane was stamped is kept, gets the lane's present watermark, and is
 *       counted as {@code outOfSequence}.
 *   <li>An element waits in state until the source's watermark has passed its timestamp, and those
 *       that are ready are sorted in memory. A bounded input waits until its end, so each of its
 *       lanes must fit in a worker's memory.
 *   <li>A window closes when every lane's watermark has passed its end. A lane that is empty or
 *       quiet holds the results back until it has a later element, or the input ends.
 *   <li>The number of lanes is fixed. A lane outside it fails the pipeline, and so does state that
 *       was saved with another number.
 *   <li>The input must be in the global window.
 * </ul>
 *
 * <pre>{@code
 * records.apply(
 *     StampWatermarks.<KafkaRecord<String, Long>>inLanes(
 *             partitions, KafkaRecord::getPartition, KafkaRecord::getOffset)
 *         .byEventTime(record -> Instant.ofEpochMilli(record.getTimestamp()), delay)
 *         .withValues(KafkaRecord::getKV, KvCoder.of(StringUtf8Coder.of(), VarLongCoder.of())));
 * }</pre>
 */
public final class StampWatermarks<InputT, T>
    extends PTransform<PCollection<InputT>, PCollection<Stamped<T>>> {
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
          this,
          eventTimeOf,
          notNegative("delay", delay),
          null,
          element -> element,
          PCollection::getCoder);
    }
  }

  private final Lanes<InputT> lanes;
  private final SerializableFunction<InputT, Instant> eventTimeOf;
  private final Duration delay;
  private final @Nullable Duration maxFutureSkew;
  private final SerializableFunction<InputT, T> valueOf;
  private final SerializableFunction<PCollection<InputT>, Coder<T>> coderOf;

  private StampWatermarks(
      Lanes<InputT> lanes,
      SerializableFunction<InputT, Instant> eventTimeOf,
      Duration delay,
      @Nullable Duration maxFutureSkew,
      SerializableFunction<InputT, T> valueOf,
      SerializableFunction<PCollection<InputT>, Coder<T>> coderOf) {
    this.lanes = lanes;
    this.eventTimeOf = eventTimeOf;
    this.delay = delay;
    this.maxFutureSkew = maxFutureSkew;
    this.valueOf = valueOf;
    this.coderOf = coderOf;
  }

  /**
   * Starts with the source's lanes.
   *
   * @param laneOf from 0 to {@code count - 1}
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
    return new StampWatermarks<>(lanes, eventTimeOf, delay, maxFutureSkew, valueFn, input -> coder);
  }

  /**
   * An event dated more than this after its arrival does not move the watermark, so one wrong clock
   * cannot make all that follows too late. It stays in the output, and is counted as {@code
   * future}. Its arrival is its Beam timestamp, which repeats with log-append time but not with
   * processing time.
   */
  public StampWatermarks<InputT, T> withMaxFutureSkew(Duration skew) {
    return new StampWatermarks<>(
        lanes, eventTimeOf, delay, notNegative("maxFutureSkew", skew), valueOf, coderOf);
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
    return stamp(input)
        .apply("Unbatch", ParDo.of(new UnbatchFn<T>()))
        .setCoder(StampedCoder.of(coderOf.apply(input)));
  }

  @Override
  public void populateDisplayData(DisplayData.Builder builder) {
    builder
        .add(DisplayData.item("lanes", lanes.count).withLabel("Lanes"))
        .add(DisplayData.item("delay", delay).withLabel("Watermark delay"))
        .addIfNotNull(
            DisplayData.item("maxFutureSkew", maxFutureSkew).withLabel("Largest future skew"));
  }

  private PCollection<List<Stamped<T>>> stamp(PCollection<InputT> input) {
    if (!(input.getWindowingStrategy().getWindowFn() instanceof GlobalWindows)) {
      throw new IllegalArgumentException(
          "The input is already windowed, so Beam could drop late elements before they are stamped."
              + " Remove the earlier Window.into");
    }
    Coder<T> coder = coderOf.apply(input);
    Coder<KV<Integer, List<Unstamped<T>>>> byLane =
        KvCoder.of(VarIntCoder.of(), ListCoder.of(Unstamped.coder(coder)));
    var elements =
        input
            .apply("KeyByLane", ParDo.of(new KeyByLaneFn<>(this)))
            .setCoder(byLane)
            .apply("ClearTrigger", Unwindow.of());
    var starts =
        input
            .getPipeline()
            .apply("Start", Impulse.create())
            .apply("StartLanes", ParDo.of(new StartLanesFn<T>(lanes.count)))
            .setCoder(byLane);
    boolean isBounded = input.isBounded() == PCollection.IsBounded.BOUNDED;
    return PCollectionList.of(elements)
        .and(starts)
        .apply("AllLanes", Flatten.pCollections())
        .apply("Stamp", ParDo.of(new StampLaneFn<>(coder, lanes.count, delay, isBounded)))
        .setCoder(ListCoder.of(StampedCoder.of(coder)));
  }

  private static Duration notNegative(String name, Duration duration) {
    if (duration.getMillis() < 0) {
      throw new IllegalArgumentException(name + " is negative: " + duration);
    }
    return duration;
  }

  private static final class KeyByLaneFn<InputT, T>
      extends DoFn<InputT, KV<Integer, List<Unstamped<T>>>> {
    private static final long serialVersionUID = 1;

    private final StampWatermarks<InputT, T> spec;

    KeyByLaneFn(StampWatermarks<InputT, T> spec) {
      this.spec = spec;
    }

    @ProcessElement
    public void key(
        @Element InputT element,
        @Timestamp Instant arrival,
        OutputReceiver<KV<Integer, List<Unstamped<T>>>> out) {
      int lane = spec.lanes.laneOf.apply(element);
      if (lane < 0 || lane >= spec.lanes.count) {
        throw new IllegalArgumentException(
            "An element is in lane "
                + lane
                + ", but the lanes are 0 to "
                + (spec.lanes.count - 1)
                + ". Windows may have closed without it; give inLanes the source's number of"
                + " lanes");
      }
      long eventTime = spec.eventTimeOf.apply(element).getMillis();
      out.output(
          KV.of(
              lane,
              List.of(
                  new Unstamped<>(
                      spec.valueOf.apply(element),
                      spec.lanes.sequenceOf.apply(element),
                      eventTime,
                      arrival.getMillis(),
                      isFuture(eventTime, arrival.getMillis())))));
    }

    private boolean isFuture(long eventTime, long arrival) {
      if (spec.maxFutureSkew == null) {
        return false;
      }
      if (arrival == TimeRules.START_OF_TIME) {
        throw new IllegalArgumentException(
            "An element has no timestamp, so every event time would be in its future. Give elements"
                + " their arrival times, or remove withMaxFutureSkew");
      }
      return TimeRules.isFuture(eventTime, arrival, spec.maxFutureSkew.getMillis());
    }
  }

  /**
   * Wakes each lane at the start of time. Arrival times run ahead of event times, so a lane that
   * first held the watermark at its first element would find its windows expired.
   */
  private static final class StartLanesFn<T> extends DoFn<byte[], KV<Integer, List<Unstamped<T>>>> {
    private static final long serialVersionUID = 1;

    private final int lanes;

    StartLanesFn(int lanes) {
      this.lanes = lanes;
    }

    @ProcessElement
    public void start(OutputReceiver<KV<Integer, List<Unstamped<T>>>> out) {
      for (int lane = 0; lane < lanes; lane++) {
        out.output(KV.of(lane, List.of()));
      }
    }
  }

  private static final class UnbatchFn<T> extends DoFn<List<Stamped<T>>, Stamped<T>> {
    private static final long serialVersionUID = 1;

    @ProcessElement
    public void unbatch(@Element List<Stamped<T>> batch, OutputReceiver<Stamped<T>> out) {
      for (Stamped<T> element : batch) {
        out.outputWithTimestamp(element, StampLaneFn.timestamp(element.watermarkMillis()));
      }
    }
  }
}
