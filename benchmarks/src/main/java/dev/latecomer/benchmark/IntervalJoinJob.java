package dev.latecomer.benchmark;

import java.time.Duration;
import java.util.Map;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.java.tuple.Tuple3;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.connector.file.src.FileSource;
import org.apache.flink.connector.file.src.reader.TextLineInputFormat;
import org.apache.flink.core.fs.Path;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.KeyedStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.co.ProcessJoinFunction;
import org.apache.flink.streaming.api.windowing.assigners.TumblingEventTimeWindows;
import org.apache.flink.util.Collector;

/** Flink's own interval join of clicks with their impressions, and the usual sums after it. */
public final class IntervalJoinJob {

  static final Duration VALID_FOR = Duration.ofMinutes(1);

  /** Without alignment one file runs far ahead of the other, and all between is held in state. */
  private static final Duration DRIFT = Duration.ofMinutes(5);

  private static final Duration PACE = Duration.ofMillis(50);

  private IntervalJoinJob() {}

  /** Takes the clicks, the impressions and the output folder. */
  public static void main(String[] args) throws Exception {
    StreamExecutionEnvironment env = StreamExecutionEnvironment.createLocalEnvironment();
    // Each reader has one split.
    env.configure(
        Configuration.fromMap(
            Map.of("pipeline.watermark-alignment.allow-unaligned-source-splits", "true")));
    env.getConfig().enableObjectReuse().setAutoWatermarkInterval(PACE.toMillis());
    DataStream<Tuple3<Long, String, Long>> sales =
        read(env, args[0])
            .intervalJoin(read(env, args[1]))
            .between(VALID_FOR.negated(), Duration.ZERO)
            .lowerBoundExclusive()
            .process(new TakeShop());
    NativeFlinkJob.sum(
        sales,
        TumblingEventTimeWindows.of(Duration.ofMillis(Shape.MINUTE)),
        new NativeSums.Cents(),
        args[2]);
  }

  /** Each line has a time, an impression, and then an amount or a shop. */
  private static KeyedStream<Tuple3<Long, String, String>, String> read(
      StreamExecutionEnvironment env, String file) {
    return env.fromSource(
            FileSource.forRecordStreamFormat(new TextLineInputFormat(), new Path(file)).build(),
            WatermarkStrategy.<String>forBoundedOutOfOrderness(Duration.ofMillis(Shape.DELAY))
                .withTimestampAssigner((line, previous) -> timeOf(line))
                .withWatermarkAlignment("both", DRIFT, PACE),
            file)
        .setParallelism(1)
        .filter(line -> timeOf(line) > 0)
        .setParallelism(1)
        .map(
            line -> {
              int last = line.lastIndexOf(',');
              return Tuple3.of(
                  timeOf(line),
                  line.substring(line.indexOf(',') + 1, last),
                  line.substring(last + 1));
            },
            Types.<Tuple3<Long, String, String>>TUPLE(Types.LONG, Types.STRING, Types.STRING))
        .setParallelism(1)
        .keyBy(row -> row.f1, Types.STRING);
  }

  /** It is 0 for the header. */
  private static long timeOf(String line) {
    return line.charAt(0) == 't' ? 0 : Long.parseLong(line, 0, line.indexOf(','), 10);
  }

  private static final class TakeShop
      extends ProcessJoinFunction<
          Tuple3<Long, String, String>, Tuple3<Long, String, String>, Tuple3<Long, String, Long>> {
    private static final long serialVersionUID = 1;

    @Override
    public void processElement(
        Tuple3<Long, String, String> click,
        Tuple3<Long, String, String> impression,
        Context context,
        Collector<Tuple3<Long, String, Long>> out) {
      out.collect(Tuple3.of(click.f0, impression.f2, 100 * Long.parseLong(click.f2)));
    }
  }
}
