package dev.latecomer.job;

import dev.latecomer.config.JobSpec;
import dev.latecomer.config.Settings;
import dev.latecomer.config.SourceSpec;
import dev.latecomer.connector.file.InputFiles;
import dev.latecomer.format.file.InputFile;
import dev.latecomer.problem.Problems;
import dev.latecomer.runner.RunnerProfile;
import dev.latecomer.store.storage.Storage;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Chooses the runner for a job that says nothing of one. The default starts soonest, and is the
 * slowest over much data.
 */
public final class RunnerChoice {
  private static final long LARGE_BYTES = 64 << 20;

  private RunnerChoice() {}

  /** The settings, with a runner added if they have no option of one and the input is large. */
  public static Settings withRunner(Settings given) {
    if (!given.forRunner().isEmpty()
        || JobSpec.read(given, new Problems())
            .filter(job -> !job.isStream() && localBytes(job) >= LARGE_BYTES)
            .isEmpty()) {
      return given;
    }
    Map<String, String> values = new LinkedHashMap<>(given.values());
    RunnerProfile.all().stream()
        .flatMap(profile -> profile.optionsForLargeFiles().stream())
        .findFirst()
        .ifPresent(values::putAll);
    return new Settings(values, given.sources());
  }

  /** An input that cannot be listed is refused later, when it is surveyed. */
  private static long localBytes(JobSpec job) {
    return job.sources().stream()
        .map(SourceSpec::input)
        .filter(input -> !input.isEmpty() && !Storage.isRemote(input))
        .flatMap(input -> new Problems().attempt(() -> InputFiles.match(input)).stream())
        .flatMap(List::stream)
        .mapToLong(InputFile::size)
        .sum();
  }
}
