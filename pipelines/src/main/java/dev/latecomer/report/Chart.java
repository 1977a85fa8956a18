package dev.latecomer.report;

import dev.latecomer.html.Drawing;
import dev.latecomer.html.HtmlPage;
import dev.latecomer.problem.Words;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.Locale;
import java.util.function.DoubleUnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** A chart in SVG, with a label for each place along its foot. */
final class Chart implements Drawing {
  static final int WIDTH = 900;
  static final int HEIGHT = 250;
  static final String BLUE = "#2f6fb3";
  static final String AMBER = "#e9a23b";
  static final String GREEN = "#2e9470";
  static final String RED = "#c8463d";
  static final String GREY = "#8793a1";
  private static final String PALE = "#bfe3d4";

  private static final int LEFT = 72;
  private static final int RIGHT = WIDTH - 30;
  private static final int TOP = 32;
  private static final int FOOT = HEIGHT - 26;

  /** One colour's part of each bar. */
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  record Series(String name, String colour, long[] values) {}

  private final StringBuilder svg = new StringBuilder();
  private final double slot;

  private Chart(List<String> labels) {
    slot = (double) (RIGHT - LEFT) / Math.max(1, labels.size());
    int every =
        (int) Math.ceil((labels.stream().mapToInt(String::length).max().orElse(1) * 8 + 10) / slot);
    for (int i = 0; i < labels.size(); i += every) {
      text(centre(i), FOOT + 18, "middle", labels.get(i));
    }
  }

  static Chart bars(List<String> labels, List<Series> series) {
    Chart chart = new Chart(labels);
    long highest =
        Math.max(
            1,
            IntStream.range(0, labels.size())
                .mapToLong(i -> series.stream().mapToLong(one -> one.values()[i]).sum())
                .max()
                .orElse(1));
    long step = stepFor(highest);
    long top = (highest + step - 1) / step * step;
    for (long value = 0; value <= top; value += step) {
      chart.rule((double) value / top, Words.number(value));
    }
    double width = Math.min(60, chart.slot * 0.82);
    long[] below = new long[labels.size()];
    int legend = LEFT;
    for (Series one : series) {
      for (int i = 0; i < below.length; i++) {
        below[i] += one.values()[i];
        if (one.values()[i] > 0) {
          chart.box(
              chart.centre(i) - width / 2,
              height((double) below[i] / top),
              width,
              (double) (FOOT - TOP) * one.values()[i] / top,
              one.colour(),
              labels.get(i) + ": " + Words.number(one.values()[i]) + " " + one.name());
        }
      }
      legend = chart.legend(legend, one.colour(), one.name());
    }
    return chart;
  }

  /**
   * A window's figure at its close and now, and the three quantiles that are expected of it, if
   * any.
   */
  record Filling(String label, double atClose, double now, List<Double> expected) {}

  /**
   * Bars from 0, each with its correction, and behind it the band in which it is expected to end.
   */
  static Chart fillings(List<Filling> windows) {
    Chart chart = new Chart(windows.stream().map(Filling::label).toList());
    DoubleSummaryStatistics all =
        windows.stream()
            .flatMap(
                one -> Stream.concat(Stream.of(0.0, one.atClose, one.now), one.expected.stream()))
            .mapToDouble(value -> value)
            .summaryStatistics();
    double range = Math.max(1, all.getMax() - all.getMin());
    long step = stepFor((long) Math.ceil(range));
    long low = Math.floorDiv((long) Math.floor(all.getMin()), step) * step;
    long high = Math.max(low + step, -Math.floorDiv((long) Math.floor(-all.getMax()), step) * step);
    DoubleUnaryOperator y = value -> height((value - low) / (high - low));
    for (long value = low; value <= high; value += step) {
      chart.rule((double) (value - low) / (high - low), Words.number(value));
    }
    for (int i = 0; i < windows.size(); i++) {
      Filling one = windows.get(i);
      String name = one.label + ": ";
      boolean hasBand = !one.expected.isEmpty() && !one.expected.get(0).equals(one.expected.get(2));
      if (hasBand) {
        String band =
            "expected between "
                + rounded(one.expected.get(0))
                + " and "
                + rounded(one.expected.get(2));
        chart.span(
            i,
            0.94,
            y.applyAsDouble(one.expected.get(0)),
            y.applyAsDouble(one.expected.get(2)),
            PALE,
            name + band);
      }
      if (one.atClose != 0) {
        chart.span(
            i,
            0.62,
            y.applyAsDouble(0),
            y.applyAsDouble(one.atClose),
            BLUE,
            name + rounded(one.atClose) + " counted at the close");
      }
      if (one.now != one.atClose) {
        chart.span(
            i,
            0.62,
            y.applyAsDouble(one.atClose),
            y.applyAsDouble(one.now),
            AMBER,
            name + "corrected to " + rounded(one.now));
      }
      if (hasBand) {
        double median = y.applyAsDouble(one.expected.get(1));
        chart.span(
            i,
            0.94,
            median - 1,
            median + 1,
            GREEN,
            name + rounded(one.expected.get(1)) + " expected");
      }
    }
    int legend = chart.legend(chart.legend(LEFT, BLUE, "counted"), AMBER, "corrected");
    if (windows.stream().anyMatch(one -> !one.expected.isEmpty())) {
      chart.legend(chart.legend(legend, GREEN, "expected"), PALE, "its 95% interval");
    }
    return chart;
  }

  private static String rounded(double value) {
    return Words.number(Math.round(value));
  }

  /** The round distance between rules that gives at most four steps. */
  private static long stepFor(long range) {
    long power = (long) Math.pow(10, Math.max(0, Math.floor(Math.log10(range / 4.0))));
    return LongStream.of(1, 2, 5, 10)
        .map(factor -> factor * power)
        .filter(candidate -> candidate * 4 >= range)
        .findFirst()
        .orElseThrow();
  }

  /** Returns where the next entry begins. */
  private int legend(int x, String colour, String name) {
    box(x, 4, 11, 11, colour, name);
    text(x + 16, 14, "start", name);
    return x + 40 + name.length() * 7;
  }

  private void span(int place, double share, double from, double to, String colour, String tip) {
    double width = Math.min(80, slot) * share;
    box(centre(place) - width / 2, Math.min(from, to), width, Math.abs(to - from), colour, tip);
  }

  /** Completeness on a scale of nines, where the last percent can be seen. One place is marked. */
  static Chart completeness(List<String> labels, List<Double> missing, int marked) {
    Chart chart = new Chart(labels);
    List<String> scale = List.of("0%", "90%", "99%", "99.9%", "99.99%", "100%");
    for (int i = 0; i < scale.size(); i++) {
      chart.rule(i / 5.0, scale.get(i));
    }
    double[] y =
        missing.stream()
            .mapToDouble(share -> height(share <= 0 ? 1 : Math.min(4.7, -Math.log10(share)) / 5))
            .toArray();
    chart.add(
        "<polyline fill=\"none\" stroke=\"%s\" stroke-width=\"2\" points=\"%s\"/>",
        BLUE,
        IntStream.range(0, y.length)
            .mapToObj(i -> Math.round(chart.centre(i)) + "," + Math.round(y[i]))
            .collect(Collectors.joining(" ")));
    for (int i = 0; i < y.length; i++) {
      chart.add(
          "<circle cx=\"%.0f\" cy=\"%.0f\" r=\"%d\" fill=\"%s\"><title>%s</title></circle>",
          chart.centre(i),
          y[i],
          i == marked ? 7 : 3,
          i == marked ? GREEN : BLUE,
          HtmlPage.escape(labels.get(i) + ": " + Words.percent(1 - missing.get(i))));
      if (i == marked) {
        chart.text(
            chart.centre(i),
            y[i] - 14,
            i > y.length / 2 ? "end" : "start",
            "recommended: " + Words.percent(1 - missing.get(i)) + " after " + labels.get(i));
      }
    }
    return chart;
  }

  @Override
  public String viewBox() {
    return "0 0 " + WIDTH + " " + HEIGHT;
  }

  @Override
  public String svg() {
    return svg.toString();
  }

  private double centre(int place) {
    return LEFT + (place + 0.5) * slot;
  }

  private static double height(double share) {
    return FOOT - share * (FOOT - TOP);
  }

  private void rule(double share, String label) {
    add("<path d=\"M%d %.1fH%d\" stroke=\"#e6eaef\"/>", LEFT, height(share), RIGHT);
    text(LEFT - 8, height(share) + 4, "end", label);
  }

  private void box(double x, double y, double width, double height, String colour, String tip) {
    add(
        "<rect x=\"%.1f\" y=\"%.1f\" width=\"%.1f\" height=\"%.1f\""
            + " fill=\"%s\"><title>%s</title></rect>",
        x, y, width, Math.max(1, height), colour, HtmlPage.escape(tip));
  }

  private void text(double x, double y, String anchor, String text) {
    add(
        "<text x=\"%.0f\" y=\"%.0f\" text-anchor=\"%s\">%s</text>",
        x, y, anchor, HtmlPage.escape(text));
  }

  @SuppressWarnings("AnnotateFormatMethod")
  private void add(String format, Object... values) {
    svg.append(String.format(Locale.ROOT, format, values));
  }
}
