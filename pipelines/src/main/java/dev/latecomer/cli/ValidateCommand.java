package dev.latecomer.cli;

import dev.latecomer.config.JobOption;
import dev.latecomer.config.LookupSpec;
import dev.latecomer.config.Settings;
import dev.latecomer.connector.lookup.TableInput;
import dev.latecomer.job.RunRequest;
import dev.latecomer.job.RunnerChoice;
import dev.latecomer.runner.RunnerOptions;
import dev.latecomer.runner.RunnerProfile;
import dev.latecomer.runner.UnusedRunnerOptions;
import dev.latecomer.storage.Storage;
import java.io.IOException;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
    name = "validate",
    description = "Check the options of run and build its pipeline, offline and without writing.",
    modelTransformer = JobOptions.Declare.class,
    abbreviateSynopsis = true)
final class ValidateCommand extends Subcommand {
  @Mixin private JobOptions options;

  @Override
  public Integer call() throws IOException {
    Settings settings = RunnerOptions.offline(RunnerChoice.withRunner(options.settings()));
    RunRequest request =
        RunRequest.of(
            settings.get(JobOption.OUTPUT).isPresent()
                ? settings
                : settings.with(JobOption.OUTPUT, "gs://unused/unused"));
    UnusedRunnerOptions.ofRun(options.settings(), request.runner(), request.job())
        .forEach(this::say);
    request.warnOfUnusedOptions(this::say);
    request.pipeline(request.surveyOffline(this::say), request.firstStart());
    for (LookupSpec lookup : request.job().lookups()) {
      if (lookup.table().stream() == null && !Storage.isRemote(lookup.table().place())) {
        new TableInput(lookup, this::say).read(List.of(), row -> {});
      }
    }
    String runner = RunnerProfile.of(request.runner()).name();
    print("The options are valid, and the pipeline builds for " + runner + ".");
    return 0;
  }
}
