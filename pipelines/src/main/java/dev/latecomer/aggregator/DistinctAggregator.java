package dev.latecomer.aggregator;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.auto.service.AutoService;
import dev.latecomer.measure.Accumulators;
import dev.latecomer.measure.Aggregator;
import dev.latecomer.measure.Values;
import dev.latecomer.plugin.Plugin;
import dev.latecomer.problem.UserError;
import dev.latecomer.sketch.DistinctValues;
import java.math.BigDecimal;
import java.util.List;

/** The exact number of different values. A row stores them all. */
@AutoService(Plugin.class)
public record DistinctAggregator() implements Aggregator {
  @Override
  public String name() {
    return "distinct";
  }

  @Override
  public boolean hasState() {
    return true;
  }

  @Override
  public boolean takesText() {
    return true;
  }

  @Override
  public Accumulators create(int slots) {
    return new SketchColumn<>(DistinctValues::new, slots) {
      @Override
      void add(DistinctValues sketch, Values values, int row) {
        values.identify(row, sketch::add);
      }

      @Override
      void check(DistinctValues sketch) {
        if (sketch.isOverLimit()) {
          throw new UserError(
              "one row has over "
                  + DistinctValues.LIMIT
                  + ", which is the limit of distinct; use approxDistinct, which has none and is"
                  + " within 2%, or a shorter window or more keys");
        }
      }

      @Override
      BigDecimal valueOf(DistinctValues sketch) {
        return BigDecimal.valueOf(sketch.count());
      }

      @Override
      List<String> stateOf(DistinctValues sketch) {
        return sketch.sorted();
      }

      @Override
      public void restore(int slot, Object value, List<?> state) {
        for (Object text : state) {
          byte[] utf8 = ((String) text).getBytes(UTF_8);
          sketch(slot).add(utf8, 0, utf8.length);
        }
      }
    };
  }
}
