package dev.latecomer.cli;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.latecomer.expected.Backtest;
import dev.latecomer.expected.Expectations;
import dev.latecomer.row.Json;
import dev.latecomer.store.JobFolder;
import dev.latecomer.store.result.Results;
import dev.latecomer.store.result.RollUp;
import dev.latecomer.store.result.RowChoice;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "backtest",
    description =
        "Work out expected values at past moments, and print how far off they were, beside the"
            + " figures as they stood.")
final class BacktestCommand extends PrintingCommand {

  private static final int ERROR_PLACES = 2;
  private static final int SHARE_PLACES = 3;

  @Option(
      names = "--by",
      paramLabel = "FIELDS",
      description = "Roll rows up to these of the key fields, or with --by= to none.")
  private @Nullable String by;

  @Override
  public Integer call() throws IOException {
    JobFolder folder = open();
    Expectations expectations =
        new Expectations(
            folder,
            null,
            Results.newestOf(folder),
            by == null ? null : RollUp.of(folder, null, by),
            RowChoice.ALL);
    List<Backtest.Line> lines = expectations.backtest();
    List<String> figures = Layout.addedNames(folder.job().columns());
    List<String> measured = List.of("error", "coverage");
    Layout layout =
        Layout.of("age", "figure", "rows").under("expected", measured).under("asItStood", measured);
    try (Printer printer = printer(layout, layout)) {
      for (Backtest.Line line : lines) {
        ObjectNode row =
            Json.MAPPER
                .createObjectNode()
                .put("age", line.age)
                .put("figure", figures.get(line.figure))
                .put("rows", line.rows());
        put(line.error(), line.coverage(), row.putObject("expected"));
        put(line.errorAsItStood(), line.coverageAsItStood(), row.putObject("asItStood"));
        printer.print(Json.bytes(row));
      }
    }
    expectations.notes().forEach(this::say);
    if (lines.isEmpty() && expectations.notes().isEmpty()) {
      say(
          "Note: the history is too short. It must have been long enough for expected values at a"
              + " moment whose windows have since filled up.");
    }
    return 0;
  }

  private static void put(double error, double coverage, ObjectNode into) {
    into.put("error", BigDecimal.valueOf(error).setScale(ERROR_PLACES, RoundingMode.HALF_UP));
    into.put("coverage", BigDecimal.valueOf(coverage).setScale(SHARE_PLACES, RoundingMode.HALF_UP));
  }
}
