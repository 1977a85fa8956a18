package dev.latecomer.cli;

import dev.latecomer.config.Settings;
import dev.latecomer.job.IncrementReport;
import dev.latecomer.job.JobRun;
import dev.latecomer.job.RunRequest;
import dev.latecomer.problem.Problems;
import dev.latecomer.problem.Words;
import dev.latecomer.reconcile.CarriedResolutions;
import dev.latecomer.reconcile.Migration;
import dev.latecomer.reconcile.MigrationSettings;
import dev.latecomer.reconcile.Reconciler;
import dev.latecomer.runner.RunnerOptions;
import dev.latecomer.runner.UnusedRunnerOptions;
import dev.latecomer.sink.SinkFeed;
import dev.latecomer.store.JobFolder;
import java.io.IOException;
import org.apache.beam.sdk.options.PipelineOptions;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
    name = "migrate",
    description =
        "Recompute a job from its source with other options, and carry over what was resolved by"
            + " hand.",
    modelTransformer = JobOptions.Declare.class,
    abbreviateSynopsis = true,
    footer = {
      "",
      "It takes the options of run, with a new --output. Give a whole job, or only the options that"
          + " change."
    })
final class MigrateCommand extends FolderCommand {
  @Mixin private JobOptions options;

  @Override
  public Integer call() throws IOException {
    JobFolder old = open(options.settings());
    Settings settings = MigrationSettings.of(old, options.settings(), this::say);
    RunRequest request = RunRequest.of(settings).withTables();
    UnusedRunnerOptions.ofRun(request.settings(), request.runner(), request.job())
        .forEach(this::say);
    Migration migration = new Migration(old, request.job());
    Conclusion conclusion = new Conclusion(this, request, "migrate");
    return conclusion.lineage().around(() -> migrate(migration, settings, conclusion));
  }

  private int migrate(Migration migration, Settings settings, Conclusion conclusion)
      throws IOException {
    RunRequest request = conclusion.request();
    JobRun run = new JobRun(request, migration, new ResultsPages(), this::say);
    JobRun.Outcome outcome;
    try (OnSignal signal = new OnSignal(run::stop)) {
      outcome = run.run();
    }
    if (outcome.ending() != JobRun.Ending.FINISHED) {
      throw new IOException("the migration was not followed to its end; run it again");
    }
    IncrementReport increment = outcome.report();
    if (increment != null && !increment.gaps().isEmpty()) {
      return conclusion.of(outcome);
    }
    PipelineOptions runner = RunnerOptions.read(settings, new Problems());
    CarriedResolutions.Report report =
        migration.carryOver(
            outcome.folder(),
            new Reconciler(runner, RunnerOptions.properties(settings, runner), this::say));
    if (!outcome.folder().job().sinks().adjustments().isEmpty()) {
      // The closes have come after the run's own rows.
      SinkFeed.updateAll(JobFolder.open(request.output()), runner);
    }
    int code =
        conclusion.of(
            new JobRun.Outcome(outcome.ending(), JobFolder.open(request.output()), increment));
    String carried = Words.number(report.records() - report.gaps().size());
    String all = Words.count(report.records(), "record");
    String waiting = " Reconciling counts " + Words.number(report.waiting()) + " of them";
    String rest = report.waiting() == 0 ? "" : waiting + " once their windows are final.";
    print("Carried over " + carried + " of " + all + " resolved by hand." + rest);
    report.gaps().forEach(this::sayGap);
    return report.gaps().isEmpty() ? code : Main.UNBALANCED;
  }
}
