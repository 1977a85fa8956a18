package dev.latecomer.benchmark;

import java.time.Duration;
import java.util.Map;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.functions.AggregateFunction;
import org.apache.flink.api.common.serialization.SimpleStringEncoder;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.java.tuple.Tuple;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.connector.file.sink.FileSink;
import org.apache.flink.connector.file.src.FileSource;
import org.apache.flink.connector.file.src.reader.TextLineInputFormat;
import org.apache.flink.core.fs.Path;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.windowing.WindowFunction;
import org.apache.flink.streaming.api.windowing.assigners.EventTimeSessionWindows;
import org.apache.flink.streaming.api.windowing.assigners.SlidingEventTimeWindows;
import org.apache.flink.streaming.api.windowing.assigners.TumblingEventTimeWindows;
import org.apache.flink.streaming.api.windowing.assigners.WindowAssigner;
import org.apache.flink.streaming.api.windowing.windows.TimeWindow;
import org.apache.flink.util.Collector;
import org.apache.flink.util.OutputTag;

/**
 * The plain baseline: a DataStream job with {@code sideOutputLateData}, on embedded Flink with all
 * cores. It uses object reuse, tuples and an incremental aggregate, and writes both outputs.
 */
public final class NativeFlinkJob {
  private NativeFlinkJob() {}

  /** Takes the shape, the input file and the output folder. */
  public static void main(String[] args) throws Exception {
    Shape shape = Shape.valueOf(args[0]);
    DataStream<String> lines = lines(shape, args[1]);
    Duration minute = Duration.ofMillis(Shape.MINUTE);
    WindowAssigner<Object, TimeWindow> windows =
        switch (shape) {
          case SLIDING -> SlidingEventTimeWindows.of(minute.multipliedBy(shape.minutes()), minute);
          case SESSIONS, SHORT_SESSIONS -> EventTimeSessionWindows.withGap(shape.gap());
          default -> TumblingEventTimeWindows.of(minute);
        };
    switch (shape) {
      case JSON ->
          aggregate(
              lines.map(new NativeParsers.JsonCents()), windows, new NativeSums.Cents(), args[2]);
      case WIDE ->
          aggregate(
              lines.flatMap(new NativeParsers.WideCsv()), windows, new NativeSums.Cents(), args[2]);
      case IDS ->
          aggregate(
              lines.flatMap(new NativeParsers.CsvWithId()),
              windows,
              new NativeSums.CentsOnce(),
              args[2]);
      default ->
          aggregate(
              lines.flatMap(new NativeParsers.Csv()), windows, new NativeSums.Cents(), args[2]);
    }
  }

  static DataStream<String> lines(Shape shape, String file) {
    StreamExecutionEnvironment env = StreamExecutionEnvironment.createLocalEnvironment();
    env.getConfig().enableObjectReuse();
    if (shape == Shape.ROCKSDB) {
      env.configure(Configuration.fromMap(Map.of("state.backend.type", "rocksdb")));
    }
    return env.fromSource(
        FileSource.forRecordStreamFormat(new TextLineInputFormat(), new Path(file)).build(),
        WatermarkStrategy.noWatermarks(),
        "lines");
  }

  /** Each sale starts with its time and its shop. */
  private static <T extends Tuple> void aggregate(
      DataStream<T> sales,
      WindowAssigner<Object, TimeWindow> windows,
      AggregateFunction<T, ?, String> sums,
      String output)
      throws Exception {
    sum(
        sales.assignTimestampsAndWatermarks(
            WatermarkStrategy.<T>forBoundedOutOfOrderness(Duration.ofMillis(Shape.DELAY))
                .withTimestampAssigner((sale, previous) -> sale.<Long>getField(0))),
        windows,
        sums,
        output);
  }

  /** The same for sales that have their timestamps. */
  static <T extends Tuple> void sum(
      DataStream<T> sales,
      WindowAssigner<Object, TimeWindow> windows,
      AggregateFunction<T, ?, String> sums,
      String output)
      throws Exception {
    OutputTag<T> tooLate = new OutputTag<>("tooLate", sales.getType());
    SingleOutputStreamOperator<String> results =
        sales
            .keyBy(sale -> sale.<String>getField(1), Types.STRING)
            .window(windows)
            .allowedLateness(Duration.ofMillis(Shape.LATENESS))
            .sideOutputLateData(tooLate)
            .aggregate(sums, new FormatRow());
    write(results, results.getSideOutput(tooLate), output);
  }

  /** Runs the job, which writes both outputs as {@link Answers} reads them. */
  static <T extends Tuple> void write(DataStream<String> rows, DataStream<T> tooLate, String output)
      throws Exception {
    write(rows, new Path(output, "results"));
    write(
        tooLate.map(
            sale -> sale.getField(0) + "\t" + sale.getField(1) + "\t" + sale.getField(2),
            Types.STRING),
        new Path(output, "late"));
    rows.getExecutionEnvironment().execute();
  }

  private static void write(DataStream<String> lines, Path folder) {
    lines.sinkTo(FileSink.forRowFormat(folder, new SimpleStringEncoder<String>()).build());
  }

  private static final class FormatRow
      implements WindowFunction<String, String, String, TimeWindow> {
    private static final long serialVersionUID = 1;

    @Override
    public void apply(
        String shop, TimeWindow window, Iterable<String> sums, Collector<String> out) {
      out.collect(
          shop + "\t" + window.getStart() + "\t" + window.getEnd() + "\t" + sums.iterator().next());
    }
  }
}
