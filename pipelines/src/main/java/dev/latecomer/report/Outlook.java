package dev.latecomer.report;

import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import dev.latecomer.config.Columns;
import dev.latecomer.expected.Expectations;
import dev.latecomer.html.HtmlPage;
import dev.latecomer.problem.UserError;
import dev.latecomer.row.Cell;
import dev.latecomer.row.Difference;
import dev.latecomer.row.Span;
import dev.latecomer.store.JobFolder;
import dev.latecomer.store.result.Results;
import dev.latecomer.store.result.RollUp;
import dev.latecomer.store.result.RowChoice;
import java.io.IOException;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;

/**
 * A chart of the last windows' first sum, or their count: what is counted, corrected and expected.
 */
public final class Outlook {

  private static final int WINDOWS = 21;
  private static final int MOST_SCOPES = 4;
  private static final double[] LEVELS = {0.025, 0.5, 0.975};

  private final Map<String, Chart> charts = new LinkedHashMap<>();
  private final List<String> notes = new ArrayList<>();
  private boolean isOpen;

  /** Of the chosen keys together. Sessions and a pipeline's own values have none. */
  public Outlook(JobFolder folder, RowChoice keys) throws IOException {
    if (folder.isOfProgram() || folder.job().policy().isSessions()) {
      return;
    }
    try {
      read(folder, keys.between(RowChoice.ALL.from(), RowChoice.ALL.to()));
    } catch (UserError tooLarge) {
      notes.add("There is no chart of the last windows: " + tooLarge.getMessage() + ".");
    }
  }

  private void read(JobFolder folder, RowChoice keys) throws IOException {
    Columns columns = folder.job().columns();
    RollUp together = RollUp.of(folder, null, "");
    Expectations expectations =
        new Expectations(folder, null, Results.newestOf(folder), together, keys);
    List<Span> windows = Lists.reverse(expectations.windows().subList(0, WINDOWS));
    Map<Cell, Difference> counted = new HashMap<>();
    new Results(
            folder, keys.between(windows.get(0).start(), Iterables.getLast(windows).start() + 1))
        .newest(
            row -> {
              counted.merge(
                  together.cellOf(row.cell()),
                  Difference.of(row.totals(), columns),
                  Difference::plus);
              isOpen |= !row.isFinal();
            });
    int figure = Math.min(1, columns.sums().size());
    String name = figure == 0 ? "The count" : "The sum of " + columns.sums().get(0).field();
    for (String scope :
        Iterables.limit(folder.job().scopes(), counted.isEmpty() ? 0 : MOST_SCOPES)) {
      List<Chart.Filling> bars = new ArrayList<>();
      for (Span window : windows) {
        Cell cell = new Cell(scope, "", window);
        Difference now = counted.getOrDefault(cell, Difference.none(columns));
        List<List<BigDecimal>> expected = expectations.of(cell, now, LEVELS);
        List<Double> band =
            expected == null
                ? List.of()
                : expected.get(figure).stream().map(BigDecimal::doubleValue).toList();
        double value = figure == 0 ? now.count() : now.sums().get(0).doubleValue();
        isOpen |= Set.copyOf(band).size() > 1;
        bars.add(
            new Chart.Filling(
                labelOf(window, folder.zone()),
                expectations.atClose(cell, figure).orElse(value),
                value,
                band));
      }
      charts.put(
          name + (scope.isEmpty() ? "" : " from " + scope) + " in the last windows",
          Chart.fillings(bars));
    }
    notes.addAll(charts.isEmpty() ? List.of() : expectations.notes());
  }

  private static String labelOf(Span window, ZoneId zone) {
    long length = window.end() - window.start();
    String pattern =
        length < Duration.ofMinutes(1).toMillis()
            ? "HH:mm:ss"
            : length < Duration.ofHours(23).toMillis() ? "HH:mm" : "uuuu-MM-dd";
    return DateTimeFormatter.ofPattern(pattern, Locale.ROOT)
        .format(Instant.ofEpochMilli(window.start()).atZone(zone));
  }

  /** Whether any of the windows is not final, or is expected to change. */
  boolean isOpen() {
    return isOpen;
  }

  public void addTo(HtmlPage page) {
    charts.forEach(page::chart);
    notes.forEach(page::note);
  }
}
