package dev.latecomer.aggregator;

import static java.util.Objects.requireNonNull;

import com.google.auto.service.AutoService;
import dev.latecomer.columnar.DecimalColumn;
import dev.latecomer.measure.Accumulators;
import dev.latecomer.measure.Aggregator;
import dev.latecomer.measure.Values;
import dev.latecomer.plugin.Plugin;
import dev.latecomer.sketch.RoundedHistogram;
import java.math.BigDecimal;
import java.util.Locale;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The nearest-rank percentile, rounded to three significant digits. The name, such as p99.9, says
 * which.
 */
@AutoService(Plugin.class)
public record PercentileAggregator(String name) implements Aggregator {
  /** The one that stands for its family. */
  public PercentileAggregator() {
    this("p95");
  }

  @Override
  public Optional<Aggregator> forName(String typed) {
    return typed.matches("[pP](100|\\d\\d?(\\.\\d{1,6})?)")
        ? Optional.of(new PercentileAggregator(typed.toLowerCase(Locale.ROOT)))
        : Optional.empty();
  }

  @Override
  public boolean hasState() {
    return true;
  }

  @Override
  public Accumulators create(int slots) {
    BigDecimal percent = new BigDecimal(name.substring(1));
    return new SketchColumn<>(RoundedHistogram::new, slots) {
      @Override
      void add(RoundedHistogram sketch, Values values, int row) {
        DecimalColumn numbers = values.numbers();
        if (numbers.isCompact(row)) {
          sketch.add(numbers.unscaled(row), numbers.scale(row));
        } else {
          sketch.add(requireNonNull(numbers.get(row)));
        }
      }

      @Override
      @Nullable BigDecimal valueOf(RoundedHistogram sketch) {
        return sketch.percentile(percent);
      }
    };
  }
}
