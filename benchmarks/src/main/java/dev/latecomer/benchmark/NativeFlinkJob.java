package dev.latecomer.benchmark;

import java.time.Duration;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.functions.AggregateFunction;
import org.apache.flink.api.common.serialization.SimpleStringEncoder;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.api.java.tuple.Tuple3;
import org.apache.flink.connector.file.sink.FileSink;
import org.apache.flink.connector.file.src.FileSource;
import org.apache.flink.connector.file.src.reader.TextLineInputFormat;
import org.apache.flink.core.fs.Path;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.windowing.WindowFunction;
import org.apache.flink.streaming.api.windowing.assigners.TumblingEventTimeWindows;
import org.apache.flink.streaming.api.windowing.windows.TimeWindow;
import org.apache.flink.util.Collector;
import org.apache.flink.util.OutputTag;

/**
 * The baseline: a DataStream job with {@code sideOutputLateData}, on embedded Flink with all cores.
 * It uses object reuse, tuples, whole cents and an incremental aggregate, and writes both outputs.
 */
public final class NativeFlinkJob {
  private NativeFlinkJob() {}

  /** Takes the input file and the output folder. */
  public static void main(String[] args) throws Exception {
    StreamExecutionEnvironment env = StreamExecutionEnvironment.createLocalEnvironment();
    env.getConfig().enableObjectReuse();
    DataStream<Tuple3<Long, String, Long>> sales =
        env.fromSource(
                FileSource.forRecordStreamFormat(new TextLineInputFormat(), new Path(args[0]))
                    .build(),
                WatermarkStrategy.noWatermarks(),
                "lines")
            .flatMap(NativeFlinkJob::parse)
            .returns(Types.TUPLE(Types.LONG, Types.STRING, Types.LONG))
            .assignTimestampsAndWatermarks(
                WatermarkStrategy.<Tuple3<Long, String, Long>>forBoundedOutOfOrderness(
                        Duration.ofSeconds(10))
                    .withTimestampAssigner((sale, previous) -> sale.f0));
    OutputTag<Tuple3<Long, String, Long>> tooLate = new OutputTag<>("tooLate", sales.getType());
    SingleOutputStreamOperator<String> results =
        sales
            .keyBy(sale -> sale.f1, Types.STRING)
            .window(TumblingEventTimeWindows.of(Duration.ofMinutes(1)))
            .allowedLateness(Duration.ofMinutes(2))
            .sideOutputLateData(tooLate)
            .aggregate(new CountAndSum(), new FormatRow());
    results.sinkTo(
        FileSink.forRowFormat(new Path(args[1], "results"), new SimpleStringEncoder<String>())
            .build());
    results
        .getSideOutput(tooLate)
        .map(Tuple3::toString)
        .sinkTo(
            FileSink.forRowFormat(new Path(args[1], "late"), new SimpleStringEncoder<String>())
                .build());
    env.execute();
  }

  private static void parse(String line, Collector<Tuple3<Long, String, Long>> out) {
    if (line.startsWith("time")) {
      return;
    }
    int first = line.indexOf(',');
    int second = line.indexOf(',', first + 1);
    int point = line.indexOf('.', second);
    out.collect(
        Tuple3.of(
            Long.parseLong(line, 0, first, 10),
            line.substring(first + 1, second),
            Long.parseLong(line, second + 1, point, 10) * 100
                + Long.parseLong(line, point + 1, point + 3, 10)));
  }

  private static final class CountAndSum
      implements AggregateFunction<Tuple3<Long, String, Long>, long[], Tuple2<Long, Long>> {
    private static final long serialVersionUID = 1;

    @Override
    public long[] createAccumulator() {
      return new long[2];
    }

    @Override
    public long[] add(Tuple3<Long, String, Long> sale, long[] totals) {
      totals[0]++;
      totals[1] += sale.f2;
      return totals;
    }

    @Override
    public Tuple2<Long, Long> getResult(long[] totals) {
      return Tuple2.of(totals[0], totals[1]);
    }

    @Override
    public long[] merge(long[] totals, long[] other) {
      totals[0] += other[0];
      totals[1] += other[1];
      return totals;
    }
  }

  private static final class FormatRow
      implements WindowFunction<Tuple2<Long, Long>, String, String, TimeWindow> {
    private static final long serialVersionUID = 1;

    @Override
    public void apply(
        String shop,
        TimeWindow window,
        Iterable<Tuple2<Long, Long>> values,
        Collector<String> out) {
      Tuple2<Long, Long> totals = values.iterator().next();
      out.collect(
          shop
              + ","
              + window.getStart()
              + ","
              + window.getEnd()
              + ","
              + totals.f0
              + ","
              + totals.f1);
    }
  }
}
