package dev.latecomer.cli;

import dev.latecomer.config.Canary;
import dev.latecomer.job.Engines;
import dev.latecomer.job.Progress;
import dev.latecomer.job.RunRequest;
import dev.latecomer.job.Summary;
import dev.latecomer.ledger.Ledger;
import dev.latecomer.ledger.Verifier;
import dev.latecomer.problem.UserError;
import dev.latecomer.problem.Words;
import dev.latecomer.store.Compactor;
import dev.latecomer.store.FolderLock;
import dev.latecomer.store.JobFolder;
import dev.latecomer.store.Manifest;
import java.io.IOException;
import java.util.concurrent.Callable;
import org.apache.beam.sdk.Pipeline;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
    name = "run",
    description = "Aggregate events, audit what cannot be counted, and end with the ledger.",
    modelTransformer = JobOptions.Declare.class,
    abbreviateSynopsis = true,
    footer = {
      "",
      "Durations are 500ms, 10s, 5m, 1h30m, 7d or ISO-8601. Beam's own options, such as"
          + " --runner=FlinkRunner, pass through.",
      "",
      "Example:",
      "  latecomer run --input=orders.csv --timeField=time --keyField=shop --aggregate=sum:amount"
          + " \\",
      "    --window=10m --watermarkDelay=30s --allowedLateness=5m --output=out"
    })
final class RunCommand implements Callable<Integer> {
  @CommandLine.ParentCommand private Main main;
  @Mixin private JobOptions options;

  @Override
  public Integer call() throws IOException {
    RunRequest request = RunRequest.of(options.settings());
    request.checkFolder();
    Manifest manifest = request.survey(main.err::println);
    Pipeline pipeline = request.pipeline(manifest);
    FolderLock lock = lock(request.output());
    try (lock) {
      request.checkFolder();
      JobFolder folder = JobFolder.create(request.output(), manifest);
      Progress progress = new Progress(folder, main.err::println);
      try (progress) {
        Engines.runToEnd(pipeline);
      }
      Compactor.finish(folder.storage());
      return conclude(folder, request.canary());
    }
  }

  private static FolderLock lock(String output) {
    try {
      return FolderLock.tryAcquire(output, "run")
          .orElseThrow(
              () ->
                  new UserError(
                      "another run is using " + output + "; stop it, or choose another --output"));
    } catch (IOException e) {
      throw new UserError("--output=" + output + " cannot be written: " + Words.cause(e), e);
    }
  }

  private int conclude(JobFolder folder, Canary canary) throws IOException {
    Ledger ledger = Verifier.verify(folder);
    Summary.of(folder, ledger).forEach(main.out::println);
    ledger.gaps().forEach(gap -> main.err.println("Gap: " + gap));
    if (!ledger.balanced() || !ledger.complete()) {
      return Main.UNBALANCED;
    }
    String share =
        Words.percent(ledger.auditedShare())
            + " of what was read went to the audit, which is over ";
    if (canary.fails(ledger.auditedShare())) {
      main.err.println(
          "latecomer: " + share + "--failIfAuditedOver. The results and the audit are whole.");
      return Main.CANARY;
    }
    if (canary.warns(ledger.auditedShare())) {
      main.err.println("Warning: " + share + "--warnIfAuditedOver.");
    }
    return 0;
  }
}
