package dev.latecomer.benchmark;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.latecomer.columnar.EventBlock;
import dev.latecomer.config.JobSpec;
import dev.latecomer.config.Settings;
import dev.latecomer.config.SourceSpec;
import dev.latecomer.connector.Records;
import dev.latecomer.format.Layout;
import dev.latecomer.format.MessageParser;
import dev.latecomer.format.value.BadValue;
import dev.latecomer.format.value.NumberStyle;
import dev.latecomer.format.value.TimeFormat;
import dev.latecomer.format.value.TimeParser;
import dev.latecomer.format.value.ValueFormats;
import java.math.BigDecimal;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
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

  /**
   * It follows quotes, cuts out only the cells that it needs, and reads times with Latecomer's
   * parser.
   */
  static final class WideCsv implements FlatMapFunction<String, Tuple3<Long, String, Long>> {
    private static final long serialVersionUID = 1L;
    private transient @Nullable TimeParser times;

    @Override
    public void flatMap(String line, Collector<Tuple3<Long, String, Long>> out) throws BadValue {
      if (line.startsWith("other0")) {
        return;
      }
      times = times == null ? new TimeFormat("iso", false, false).parser(ZoneOffset.UTC) : times;
      long time = 0;
      String shop = "";
      int from = 0;
      for (int cell = 0; cell < WideSales.AMOUNT; cell++) {
        int at = from;
        while (line.charAt(at) == '"') {
          at = line.indexOf('"', at + 1) + 1;
        }
        int end = line.indexOf(',', at);
        time = cell == WideSales.TIME ? times.parse(line.substring(from, end)) : time;
        shop = cell == WideSales.SHOP ? line.substring(from + 1, end - 1) : shop;
        from = end + 1;
      }
      out.collect(Tuple3.of(time, shop, cents(line, from)));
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
      Sale sale = sales.parse(line.getBytes(UTF_8));
      return Tuple3.of(sale.timeMillis(), sale.key(), sale.amount());
    }
  }

  @SuppressWarnings("ArrayRecordComponent") // It is never compared.
  record Sale(long timeMillis, String key, BigDecimal amount, byte[] json) {}

  /** Latecomer's own parser, set up for JSON sales with ISO times. */
  static final class JsonSales {
    private final MessageParser parser;
    private final List<String> keys = new ArrayList<>();
    private EventBlock block = new EventBlock(0, 1);

    JsonSales() {
      Map<String, String> options = new HashMap<>();
      Bench.job("sales.jsonl").stream()
          .skip(1)
          .map(flag -> flag.substring(2).split("=", 2))
          .forEach(flag -> options.put(flag[0], flag[1]));
      SourceSpec source = JobSpec.parse(new Settings(options, Map.of())).sources().get(0);
      parser =
          new MessageParser(
              source,
              Layout.jsonLines("UTF-8"),
              new ValueFormats(
                  new TimeFormat("iso", false, false), null, List.of(NumberStyle.POINT)));
    }

    Sale parse(byte[] json) {
      if (block.isFull()) {
        block = new EventBlock(Records.MOST, 1);
        keys.clear();
      }
      int row = block.size();
      parser.add("", 0, json, EventBlock.NO_ARRIVAL, block);
      // A string that is used again is cheaper to hash and compare.
      if (block.keyCode(row) == keys.size()) {
        keys.add(block.key(row));
      }
      return new Sale(
          block.time(row),
          keys.get(block.keyCode(row)),
          requireNonNull(block.values(0).get(row)),
          json);
    }
  }

  private static long cents(String line, int from) {
    int point = line.indexOf('.', from);
    return Long.parseLong(line, from, point, 10) * 100
        + Long.parseLong(line, point + 1, point + 3, 10);
  }
}
