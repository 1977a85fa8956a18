package dev.latecomer.benchmark;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.latecomer.config.JobSpec;
import dev.latecomer.config.Settings;
import dev.latecomer.config.SourceSpec;
import dev.latecomer.event.Event;
import dev.latecomer.event.Original;
import dev.latecomer.format.EventParser;
import dev.latecomer.format.Fields;
import dev.latecomer.format.Layout;
import dev.latecomer.format.NumberStyle;
import dev.latecomer.format.TimeFormat;
import dev.latecomer.format.ValueFormats;
import java.math.BigDecimal;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import org.apache.flink.api.common.functions.FlatMapFunction;
import org.apache.flink.api.common.functions.MapFunction;
import org.apache.flink.api.java.tuple.Tuple3;
import org.apache.flink.api.java.tuple.Tuple4;
import org.apache.flink.util.Collector;
import org.jspecify.annotations.Nullable;

/** The baselines' parsers. Those for CSV trust their input, and read amounts as whole cents. */
final class NativeParsers {
  private NativeParsers() {}

  static final class Csv implements FlatMapFunction<String, Tuple3<Long, String, Long>> {
    private static final long serialVersionUID = 1;

    @Override
    public void flatMap(String line, Collector<Tuple3<Long, String, Long>> out) {
      if (!line.startsWith("time")) {
        int first = line.indexOf(',');
        int second = line.indexOf(',', first + 1);
        out.collect(
            Tuple3.of(
                Long.parseLong(line, 0, first, 10),
                line.substring(first + 1, second),
                cents(line, second + 1)));
      }
    }
  }

  static final class CsvWithId
      implements FlatMapFunction<String, Tuple4<Long, String, Long, String>> {
    private static final long serialVersionUID = 1;

    @Override
    public void flatMap(String line, Collector<Tuple4<Long, String, Long, String>> out) {
      if (!line.startsWith("time")) {
        int first = line.indexOf(',');
        int second = line.indexOf(',', first + 1);
        out.collect(
            Tuple4.of(
                Long.parseLong(line, 0, first, 10),
                line.substring(first + 1, second),
                cents(line, second + 1),
                line.substring(line.lastIndexOf(',') + 1)));
      }
    }
  }

  static final class Json implements MapFunction<String, Tuple3<Long, String, BigDecimal>> {
    private static final long serialVersionUID = 1;

    private transient @Nullable JsonSales sales;

    @Override
    public Tuple3<Long, String, BigDecimal> map(String line) {
      if (sales == null) {
        sales = new JsonSales();
      }
      Event sale = sales.parse(line.getBytes(UTF_8));
      return Tuple3.of(sale.timeMillis(), sale.key(), requireNonNull(sale.values()[0]));
    }
  }

  /** Latecomer's own parser, set up for JSON sales with ISO times. */
  static final class JsonSales {
    private final Fields fields;
    private final EventParser parser;

    JsonSales() {
      Map<String, String> options = new HashMap<>();
      Bench.job("sales.jsonl").stream()
          .skip(1)
          .map(flag -> flag.substring(2).split("=", 2))
          .forEach(flag -> options.put(flag[0], flag[1]));
      SourceSpec source = JobSpec.parse(new Settings(options, Map.of())).sources().get(0);
      fields = Layout.jsonLines("UTF-8").fields(source.fields().all());
      parser =
          new EventParser(
              source,
              new ValueFormats(
                  new TimeFormat("iso", false, false), null, List.of(NumberStyle.POINT)));
    }

    Event parse(byte[] json) {
      return (Event) parser.parse(fields, Original.whole("", 0, json), OptionalLong.empty());
    }
  }

  private static long cents(String line, int from) {
    int point = line.indexOf('.', from);
    return Long.parseLong(line, from, point, 10) * 100
        + Long.parseLong(line, point + 1, point + 3, 10);
  }
}
