package dev.latecomer.cli;

import dev.latecomer.config.Canary;
import dev.latecomer.job.JobRun;
import dev.latecomer.job.RunRequest;
import dev.latecomer.job.Summary;
import dev.latecomer.lane.SourceContext;
import dev.latecomer.ledger.Ledger;
import dev.latecomer.ledger.Verifier;
import dev.latecomer.problem.Words;
import dev.latecomer.runner.UnusedRunnerOptions;
import dev.latecomer.sink.Refusals;
import dev.latecomer.store.JobFolder;
import java.io.IOException;
import java.util.concurrent.Callable;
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
          + " --runner=FlinkRunner, pass through; so do --kafka.PROPERTY=... and"
          + " --flinkConf.KEY=...",
      "",
      "--fields.NAME=SQL computes a field, which any option or expression can then use.",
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
    UnusedRunnerOptions.ofRun(request.settings(), request.runner(), request.job())
        .forEach(main.err::println);
    JobRun run = new JobRun(request, main.err::println);
    try (OnSignal signal = new OnSignal(run::stop)) {
      JobRun.Outcome outcome = run.run();
      if (outcome.ending() != JobRun.Ending.FINISHED) {
        Refusals.describe(outcome.folder())
            .forEach(refusal -> main.err.println("Warning: " + refusal));
      }
      return signal.exitWith(
          switch (outcome.ending()) {
            case FINISHED -> conclude(outcome.folder(), request.canary());
            case STOPPED -> stopped(request, request.job().isStream() ? 0 : Main.FAILED);
            case CANARY_FAILED -> stopped(request, Main.CANARY);
            case DETACHED -> {
              main.out.println(
                  "Submitted. Follow it with: latecomer monitor " + Words.shell(request.output()));
              yield 0;
            }
          });
    }
  }

  private int stopped(RunRequest request, int exitCode) {
    main.out.println(
        request.job().isStream()
            ? "Stopped. Open windows stay open, and the same command resumes the job."
            : "Stopped before the end of the input. Run again with --overwrite.");
    return exitCode;
  }

  private int conclude(JobFolder folder, Canary canary) throws IOException {
    Ledger ledger = Verifier.verify(folder);
    Summary.of(folder, ledger).forEach(main.out::println);
    ledger.gaps().forEach(gap -> main.err.println("Gap: " + gap));
    SourceContext.leftOut(folder).forEach(left -> main.err.println("Warning: " + left + "."));
    Refusals.describe(folder).forEach(refusal -> main.err.println("Warning: " + refusal));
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
