package dev.latecomer.cli;

import dev.latecomer.config.JobSpec;
import java.io.PrintStream;
import java.util.List;
import java.util.stream.Stream;

/** The columns of audit records and of late ones. */
final class RecordTable {
  private RecordTable() {}

  static Printer printer(JobSpec job, FormatOption format, PrintStream out) {
    List<Printer.Column> keys = Printer.Column.inside("key", "", job.columns().keyFields());
    List<Printer.Column> brief =
        Stream.of(
                Printer.Column.named("reason", "lane", "position"),
                keys,
                Printer.Column.named("eventTime", "windowStart"),
                Printer.Column.inside("resolution", "", List.of("outcome")),
                Printer.Column.named("detail"))
            .flatMap(List::stream)
            .toList();
    List<Printer.Column> full =
        Stream.of(
                Printer.Column.named("id", "reason", "source", "lane", "position"),
                keys,
                Printer.Column.named(
                    "eventTime",
                    "windowStart",
                    "windowEnd",
                    "watermark",
                    "missedByMs",
                    "detail",
                    "record",
                    "recordBase64",
                    "recordCut"),
                Printer.Column.inside(
                    "resolution", "resolution.", List.of("outcome", "at", "note")),
                job.columns().keepsIds()
                    ? Printer.Column.named("conflict")
                    : List.<Printer.Column>of())
            .flatMap(List::stream)
            .toList();
    return format.printer(out, brief, full);
  }
}
