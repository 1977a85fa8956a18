package dev.latecomer.cli;

import dev.latecomer.ledger.Ledger;
import dev.latecomer.ledger.Verifier;
import dev.latecomer.problem.UserError;
import dev.latecomer.problem.Words;
import dev.latecomer.row.Json;
import dev.latecomer.runner.RunnerOptions;
import dev.latecomer.sink.JobSink;
import dev.latecomer.sink.SinkComparison;
import dev.latecomer.store.JobFolder;
import dev.latecomer.store.Visitor;
import dev.latecomer.store.files.DamagedFolder;
import dev.latecomer.store.progress.Heartbeat;
import java.io.IOException;
import org.apache.beam.sdk.options.PipelineOptions;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "verify",
    description = "Check that every record read is in the results or the audit.")
final class VerifyCommand extends PrintingCommand {
  private static final int MOST_NAMED = 100;

  @Option(names = "--sinks", description = "Also read each sink, and name the rows that differ.")
  private boolean sinks;

  @Option(
      names = "--full",
      description =
          "Check every commit and read every file, and not only what is new since the last check.")
  private boolean full;

  @Override
  boolean readsAnyFolder() {
    return true;
  }

  @Override
  public Integer call() throws IOException {
    JobFolder folder;
    try {
      folder = open();
    } catch (DamagedFolder e) {
      say("Gap: " + e.getMessage());
      return Main.UNBALANCED;
    }
    Ledger ledger = Verifier.verifyWithCloses(folder, full);
    Layout always =
        Layout.of("read", "onTime", "late", "tooLate", "future", "duplicate", "unreadable")
            .with("pending", "reconciled", "balanced", "complete");
    Layout brief =
        always
            .withIf(ledger.pairs() != ledger.read(), "pairs")
            .withIf(ledger.filtered() > 0, "filtered")
            .withIf(folder.job().counting().amends(), "replaced")
            .withIf(folder.job().hasLookups(), "unmatched");
    try (Printer printer =
        printer(brief, always.with("pairs", "filtered", "replaced", "unmatched"))) {
      printer.print(Json.bytes(ledger));
    }
    sayFaults(ledger, folder);
    boolean areSinksRight = !sinks || compareSinks(folder);
    return withRefusals(ledger.balanced() && areSinksRight ? 0 : Main.UNBALANCED, folder);
  }

  /** Reads each sink, names the rows that differ, and returns whether there were none. */
  private boolean compareSinks(JobFolder folder) throws IOException {
    if (!folder.job().hasSinks()) {
      say("Note: the job has no sinks.");
      return true;
    }
    if (!folder.storage().isUnlocked("run") || Heartbeat.isHeardWithoutLock(folder.storage())) {
      say("Note: the job is running, so its sinks may lack its newest rows.");
    }
    PipelineOptions options = RunnerOptions.inProcess(folder.manifest().options());
    boolean areSame = true;
    for (JobSink sink : JobSink.allOf(folder.job())) {
      try {
        areSame &= compare(sink, folder, options);
      } catch (UserError | IOException e) {
        say("Gap: the " + sink.name() + " could not be read: " + e.getMessage());
        areSame = false;
      }
    }
    return areSame;
  }

  private boolean compare(JobSink sink, JobFolder folder, PipelineOptions options)
      throws IOException {
    long[] count = {0};
    Visitor<SinkComparison.Difference> name =
        difference -> {
          if (!difference.mayHaveExpired() && ++count[0] <= MOST_NAMED) {
            sayGap(sink.destination() + ": " + difference.words());
          }
        };
    if (SinkComparison.of(sink, folder, options, name).isEmpty()) {
      say("Note: " + sink.destination() + " is of a kind that is not read back.");
    } else if (count[0] == 0) {
      say("No difference from the " + sink.name() + ".");
    } else {

      String export =
          Words.shell(folder.root())
              + sink.exportFlags()
              + " --to="
              + Words.shell(sink.endpoint().url());
      say(
          "latecomer: %s from the %s. To mend that: latecomer export %s"
              .formatted(Words.count(count[0], "difference"), sink.name(), export));
    }
    return count[0] == 0;
  }
}
