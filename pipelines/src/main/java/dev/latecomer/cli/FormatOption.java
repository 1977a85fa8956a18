package dev.latecomer.cli;

import java.io.PrintStream;
import java.util.List;
import java.util.Locale;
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
}
