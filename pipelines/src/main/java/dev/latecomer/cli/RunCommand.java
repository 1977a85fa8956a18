package dev.latecomer.cli;

import dev.latecomer.job.JobRun;
import dev.latecomer.job.RunRequest;
import dev.latecomer.job.UnbalancedStop;
import dev.latecomer.reconcile.ReconcileSchedule;
import dev.latecomer.runner.RunnerProfile;
import dev.latecomer.runner.UnusedRunnerOptions;
import java.io.IOException;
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
      "--lookups.NAME.input=PATH with --lookups.NAME.keyField=FIELD gives each event its row of a"
          + " table, as NAME.FIELD.",
      "",
      "Example:",
      "  latecomer run --input=orders.csv --timeField=time --keyField=shop --aggregate=sum:amount"
          + " \\",
      "    --window=10m --watermarkDelay=30s --allowedLateness=5m --output=out"
    })
final class RunCommand extends Subcommand {
  @Mixin private JobOptions options;

  @Override
  public Integer call() throws IOException {
    RunRequest request = RunRequest.of(options.settings()).withTables();
    UnusedRunnerOptions.ofRun(request.settings(), request.runner(), request.job())
        .forEach(this::say);
    RunnerProfile runner = RunnerProfile.of(request.runner());
    String where = runner.runsHere(request.runner()) ? ", in this process." : ".";
    say("The runner is " + runner.name() + where);
    JobRun run = new JobRun(request, new ResultsPages(), this::say);
    Conclusion conclusion = new Conclusion(this, request, "run");
    try (OnSignal signal = new OnSignal(run::stop);
        ReconcileSchedule schedule = new ReconcileSchedule(request, run::hasStarted, this::say)) {
      return signal.exitWith(conclusion.lineage().around(() -> conclude(run, conclusion)));
    }
  }

  /** After a signal the process ends with the command, so all must be said by then. */
  private int conclude(JobRun run, Conclusion conclusion) throws IOException {
    try {
      return conclusion.of(run.run());
    } catch (UnbalancedStop e) {
      return main.explain(e);
    }
  }
}
