package dev.latecomer.report;

import dev.latecomer.html.Drawing;
import dev.latecomer.html.HtmlPage;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.function.DoubleUnaryOperator;

/**
 * A bridge as bars, from the top down: a figure, each move from where the last one ended, and the
 * figure that they lead to.
 */
final class Waterfall implements Drawing {
  private static final int WIDTH = 440;
  private static final int LEFT = 140;
  private static final int LINE = 24;
  private static final int BAR = 16;

  /** The first and the last are figures, and the others moves. */
  record Bar(String label, BigDecimal value, String text) {}

  private final StringBuilder svg = new StringBuilder();
  private final int height;

  Waterfall(List<Bar> bars) {
    int last = bars.size() - 1;
    double[] ends = new double[bars.size()];
    BigDecimal level = BigDecimal.ZERO;
    for (int i = 0; i <= last; i++) {
      level = i == last ? bars.get(i).value : level.add(bars.get(i).value);
      ends[i] = level.doubleValue();
    }
    double low = Arrays.stream(ends).min().orElseThrow();
    double high = Arrays.stream(ends).max().orElseThrow();
    // Beside a month's total, its moves would be too thin to see.
    double spread = high - low;
    double base =
        spread == 0
            ? 0
            : low > 3 * spread ? low - spread / 2 : high < -3 * spread ? high + spread / 2 : 0;
    double least = Math.min(low, base);
    double range = Math.max(high, base) - least;
    int room =
        WIDTH
            - LEFT
            - 12
            - 7 * bars.stream().mapToInt(bar -> bar.text.length()).max().orElseThrow();
    DoubleUnaryOperator place =
        value -> LEFT + (range == 0 ? 0 : (value - least) / range * Math.max(40, room));
    for (int i = 0; i <= last; i++) {
      Bar bar = bars.get(i);
      boolean isFigure = i == 0 || i == last;
      double from = place.applyAsDouble(isFigure ? base : ends[i - 1]);
      double to = place.applyAsDouble(ends[i]);
      int top = i * LINE + 4;
      text(LEFT - 8, top, "end", bar.label);
      add(
          "<rect x=\"%.1f\" y=\"%d\" width=\"%.1f\" height=\"%d\" fill=\"%s\"/>",
          Math.min(from, to),
          top,
          Math.max(1, Math.abs(to - from)),
          BAR,
          isFigure ? Chart.BLUE : bar.value.signum() < 0 ? Chart.RED : Chart.GREEN);
      text(Math.max(from, to) + 6, top, "start", bar.text);
      if (i < last) {
        add("<path d=\"M%.1f %dv%d\" stroke=\"%s\"/>", to, top + BAR, LINE - BAR, Chart.GREY);
      }
      if (isFigure && base != 0) {
        add(
            "<path d=\"M%.1f %dl6 -%d\" stroke=\"#fff\" stroke-width=\"3\"/>",
            from + (base > 0 ? 8 : -14), top + BAR + 1, BAR + 2);
      }
    }
    if (base != 0) {
      text(LEFT, bars.size() * LINE, "start", "The blue bars are cut short.");
    }
    height = (bars.size() + (base == 0 ? 0 : 1)) * LINE;
  }

  @Override
  public String viewBox() {
    return "0 0 " + WIDTH + " " + height;
  }

  @Override
  public String svg() {
    return svg.toString();
  }

  private void text(double x, int top, String anchor, String text) {
    add(
        "<text x=\"%.0f\" y=\"%d\" text-anchor=\"%s\">%s</text>",
        x, top + 12, anchor, HtmlPage.escape(text));
  }

  @SuppressWarnings("AnnotateFormatMethod")
  private void add(String format, Object... values) {
    svg.append(String.format(Locale.ROOT, format, values));
  }
}
