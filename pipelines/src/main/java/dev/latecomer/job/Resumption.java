package dev.latecomer.job;

import dev.latecomer.config.JobOption;
import dev.latecomer.config.Settings;
import dev.latecomer.problem.UserError;
import dev.latecomer.store.JobFolder;
import dev.latecomer.store.Storage;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Decides whether a run goes on from an earlier one in its folder. */
final class Resumption {
  private Resumption() {}

  /** The earlier job if this run resumes it. Throws {@link UserError} if it is in the way. */
  static Optional<JobFolder> find(RunRequest request) throws IOException {
    String output = request.output();
    if (!Storage.isRemote(output)
        && Files.exists(Path.of(output))
        && !Files.isDirectory(Path.of(output))) {
      throw new UserError("--output=" + output + " is a file; give a folder");
    }
    if (!JobFolder.hasManifest(output)) {
      if (JobFolder.isOccupied(output)) {
        throw new UserError(
            "--output="
                + output
                + " holds files that are not a job's, which even --overwrite leaves alone; choose a"
                + " new or empty folder");
      }
      return Optional.empty();
    }
    if (request.overwrite()) {
      return Optional.empty();
    }
    JobFolder earlier = JobFolder.open(output);
    String fix = "choose another folder, or add --overwrite to replace it";
    if (!earlier.job().isStream() || earlier.isFinished()) {
      throw new UserError("--output=" + output + " holds an earlier run; " + fix);
    }
    List<String> changes =
        changes(lasting(earlier.manifest().options()), lasting(request.settings().forStorage()));
    if (!changes.isEmpty()) {
      throw new UserError(
          "the job in "
              + output
              + " cannot resume, because "
              + String.join(", and ", changes)
              + "; change that back, "
              + fix);
    }
    return Optional.of(earlier);
  }

  private static List<String> changes(Map<String, String> before, Map<String, String> now) {
    return Stream.concat(before.keySet().stream(), now.keySet().stream())
        .distinct()
        .filter(name -> !Objects.equals(before.get(name), now.get(name)))
        .map(
            name ->
                name
                    + " was "
                    + before.getOrDefault(name, "not set")
                    + " and is now "
                    + now.getOrDefault(name, "not set"))
        .toList();
  }

  /** The options that saved state and stored rows depend on. */
  private static Map<String, String> lasting(Settings settings) {
    Map<String, String> lasting = new TreeMap<>();
    settings
        .values()
        .forEach(
            (name, value) -> {
              if (!value.isEmpty()
                  && JobOption.named(name)
                      .map(option -> option.scope() != JobOption.Scope.RUN)
                      .orElse(true)) {
                lasting.put("--" + name, value);
              }
            });
    settings
        .sources()
        .forEach(
            (source, own) ->
                own.forEach((name, value) -> lasting.put(name + " of source " + source, value)));
    return lasting;
  }
}
