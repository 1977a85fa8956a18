package dev.latecomer.cli;

import dev.latecomer.html.Table;
import dev.latecomer.row.Json;
import java.io.IOException;
import java.io.PrintStream;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import picocli.CommandLine.Option;

/** How a command prints its data. */
final class FormatOption {
  /** The forms that data can take. */
  enum Format {
    TABLE,
    CSV,
    JSON;

    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  @Option(
      names = "--format",
      paramLabel = "table|csv|json",
      description = "json is one object a line. Default: table.")
  private Format format = Format.TABLE;

  FormatOption() {}

  FormatOption(Format format) {
    this.format = format;
  }

  boolean isJson() {
    return format == Format.JSON;
  }

  boolean isTable() {
    return format == Format.TABLE;
  }

  /** A table shows the brief columns, CSV the full ones, and JSON whole objects. */
  Printer printer(PrintStream out, List<Printer.Column> brief, List<Printer.Column> full) {
    return new Printer(out, format, isTable() ? brief : full);
  }

  /** Prints a table that is for reading, under its title. */
  void print(Table table, PrintStream out) throws IOException {
    out.println("\n" + table.title());
    List<Printer.Column> columns =
        IntStream.range(0, table.headings().size())
            .mapToObj(i -> new Printer.Column(table.headings().get(i), List.of("" + i)))
            .toList();
    try (Printer printer = printer(out, columns, columns)) {
      for (List<String> row : table.rows()) {
        printer.print(
            Json.bytes(
                IntStream.range(0, row.size())
                    .boxed()
                    .collect(Collectors.toMap(i -> i, row::get))));
      }
    }
  }
}
