package dev.latecomer.job;

import dev.latecomer.config.Canary;
import dev.latecomer.config.JobOption;
import dev.latecomer.config.JobSpec;
import dev.latecomer.config.OptionReader;
import dev.latecomer.config.Settings;
import dev.latecomer.problem.Problems;
import dev.latecomer.problem.UserError;
import dev.latecomer.problem.Words;
import dev.latecomer.source.InputFiles;
import dev.latecomer.source.Survey;
import dev.latecomer.store.JobFolder;
import dev.latecomer.store.Manifest;
import dev.latecomer.store.Storage;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.io.FileSystems;
import org.apache.beam.sdk.options.PipelineOptions;

/**
 * Everything that {@code run} was asked, checked as far as it can be without looking at the input.
 */
public record RunRequest(
    Settings settings,
    JobSpec job,
    String output,
    boolean overwrite,
    Canary canary,
    PipelineOptions runner) {
  private static final int FEWEST_SHARDS = 16;
  private static final int MOST_SHARDS = 512;
  private static final int KEYS_PER_SHARD = 2000;

  /** Throws one {@link UserError} that lists every mistake. */
  public static RunRequest of(Settings given) {
    Problems problems = new Problems();
    PipelineOptions runner = RunnerOptions.read(given, problems);
    Optional<JobSpec> job = JobSpec.read(given, problems);
    OptionReader options = new OptionReader(given, problems, "");
    options.require(JobOption.OUTPUT, "a folder for the results and the audit");
    boolean overwrite = options.isOn(JobOption.OVERWRITE);
    Canary canary = Canary.read(options);
    problems.throwIfAny();
    FileSystems.setDefaultPipelineOptions(runner);
    return new RunRequest(
        given.mapping(JobOption.INPUT, InputFiles::absolute),
        job.orElseThrow(),
        options.text(JobOption.OUTPUT).orElseThrow(),
        overwrite,
        canary,
        runner);
  }

  /** Looks at each source, says what was detected, and decides what the folder will record. */
  public Manifest survey(Consumer<String> say) {
    Problems problems = new Problems();
    List<Survey> surveys =
        job.sources().stream()
            .flatMap(source -> problems.attempt(() -> Survey.of(source)).stream())
            .toList();
    problems.throwIfAny();
    surveys.forEach(survey -> say.accept("Reading " + Words.harmless(survey.detected()) + "."));
    long keys = surveys.stream().mapToLong(Survey::distinctKeys).sum();
    int shards =
        Objects.requireNonNullElse(
            job.shards(),
            (int) Math.max(FEWEST_SHARDS, Math.min(MOST_SHARDS, keys / KEYS_PER_SHARD)));
    return new Manifest(
        Manifest.FORMAT_VERSION,
        Instant.now(),
        settings.forStorage(),
        shards,
        surveys.stream().map(Survey::plan).toList());
  }

  /** Workers have their own working folders, so they get absolute paths. */
  public Pipeline pipeline(Manifest manifest) {
    return JobPipeline.build(
        runner, JobSpec.parse(settings), manifest, InputFiles.absolute(output));
  }

  /** Throws {@link UserError} if starting afresh in the folder would harm anything. */
  public void checkFolder() throws IOException {
    if (!Storage.isRemote(output)
        && Files.exists(Path.of(output))
        && !Files.isDirectory(Path.of(output))) {
      throw new UserError("--output=" + output + " is a file; give a folder");
    }
    if (JobFolder.hasManifest(output)) {
      if (!overwrite) {
        throw new UserError(
            "--output="
                + output
                + " holds an earlier run; choose another folder, or add --overwrite to replace it");
      }
    } else if (JobFolder.isOccupied(output)) {
      throw new UserError(
          "--output="
              + output
              + " holds files that are not a job's, which even --overwrite leaves alone; choose a"
              + " new or empty folder");
    }
  }
}
