package dev.latecomer.job;

import dev.latecomer.config.StoredOptions;
import dev.latecomer.connector.Input;
import dev.latecomer.lane.Rewind;
import dev.latecomer.problem.UserError;
import dev.latecomer.store.JobFolder;
import dev.latecomer.store.Manifest;
import dev.latecomer.store.SourcePlan;
import dev.latecomer.store.storage.Storage;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/** Decides whether a run goes on from an earlier one in its folder. */
final class Resumption {
  private Resumption() {}

  /** The earlier job if this run resumes it. Throws {@link UserError} if it is in the way. */
  static Optional<JobFolder> find(RunRequest request) throws IOException {
    String output = request.output();
    if (Storage.at(output).isFile()) {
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
    List<String> changes = StoredOptions.changes(earlier.manifest().options(), request.settings());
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

  /** Records the rules for files that this run gives, and what its connectors now know. */
  static JobFolder update(JobFolder earlier, RunRequest request) throws IOException {
    Manifest manifest = earlier.manifest();
    List<SourcePlan> plans =
        manifest.sources().stream()
            .map(plan -> new Input(request.job().source(plan.name()), plan, earlier.root()))
            .map(input -> input.connector().confirm(input))
            .toList();
    Manifest now =
        new Manifest(
            manifest.formatVersion(),
            manifest.createdAt(),
            request.settings().forStorage(),
            manifest.shards(),
            plans);
    return now.equals(manifest) ? earlier : earlier.rewrite(now);
  }

  /** Prepares to go on without a checkpoint. */
  static Rewind rewind(JobFolder folder, RunRequest request, Consumer<String> say)
      throws IOException {
    say.accept(
        "Resuming. There is no checkpoint to restore, so the records of the open windows are read"
            + " again.");
    Rewind rewind = Rewind.of(folder);
    Resend.between(Rewind.stored(folder), rewind, folder, request.settings());
    rewind.store(folder);
    return rewind;
  }
}
