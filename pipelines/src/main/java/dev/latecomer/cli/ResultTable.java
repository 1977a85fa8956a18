package dev.latecomer.cli;

import dev.latecomer.config.Columns;
import dev.latecomer.config.JobSpec;
import dev.latecomer.measure.Measure;
import dev.latecomer.row.ResultRow;
import dev.latecomer.row.ResultWriter;
import java.io.Closeable;
import java.io.IOException;
import java.io.PrintStream;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Prints result rows. */
final class ResultTable implements Closeable {
  private final ResultWriter rows;
  private final Printer printer;

  /** With a zone, times are local to it. */
  ResultTable(
      JobSpec job,
      Columns columns,
      @Nullable ZoneId zone,
      FormatOption format,
      PrintStream out,
      String lastColumn) {
    this.rows = new ResultWriter(columns, zone);
    this.printer = printer(job, columns, format, out, lastColumn);
  }

  static Printer printer(
      JobSpec job, Columns columns, FormatOption format, PrintStream out, String lastColumn) {
    List<String> values =
        Stream.concat(Stream.of("count"), columns.aggregates().stream().map(Measure::column))
            .toList();
    List<Printer.Column> brief =
        new ArrayList<>(job.scopes().contains("") ? List.of() : Printer.Column.named("source"));
    brief.addAll(Printer.Column.inside("key", "", columns.keyFields()));
    brief.addAll(Printer.Column.named("windowStart", "windowEnd", "count", "lateCount"));
    brief.addAll(Printer.Column.named(values.stream().skip(1).toArray(String[]::new)));
    brief.addAll(Printer.Column.named("timing", "final"));
    List<Printer.Column> full = new ArrayList<>(brief);
    full.addAll(Printer.Column.named("finalAt", "revision", "pendingCount"));
    full.addAll(Printer.Column.inside("onTime", "onTime.", values));
    full.addAll(Printer.Column.inside("previous", "previous.", values));
    full.addAll(Printer.Column.named("reconciledAt"));
    brief.addAll(
        lastColumn.equals("previous")
            ? Printer.Column.inside("previous", "previous.", values)
            : Printer.Column.named(lastColumn));
    return format.printer(out, brief, full);
  }

  void print(ResultRow row, OptionalLong pendingCount) throws IOException {
    printer.print(rows.printed(row, pendingCount));
  }

  @Override
  public void close() throws IOException {
    printer.close();
  }
}
