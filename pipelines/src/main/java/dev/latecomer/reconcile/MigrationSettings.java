package dev.latecomer.reconcile;

import dev.latecomer.config.Destinations;
import dev.latecomer.config.Endpoint;
import dev.latecomer.config.JobOption;
import dev.latecomer.config.JobSpec;
import dev.latecomer.config.Mode;
import dev.latecomer.config.Settings;
import dev.latecomer.problem.UserError;
import dev.latecomer.storage.Storage;
import dev.latecomer.store.JobFolder;
import dev.latecomer.store.ManifestFile;
import dev.latecomer.store.MigrationNote;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** Works out the options of the job that takes another's place. */
public final class MigrationSettings {
  private MigrationSettings() {}

  /**
   * Options that name a time field are a whole job. Others are laid over the old job's. A stream is
   * recomputed as an incremental run, which the stream can then go on from.
   */
  public static Settings of(JobFolder old, Settings given, Consumer<String> say)
      throws IOException {
    boolean isWhole =
        given.bySource().values().stream()
            .allMatch(
                source ->
                    source.get(JobOption.TIME_FIELD).isPresent()
                        && source.get(JobOption.INPUT).isPresent()
                        && source.get(JobOption.WATERMARK_DELAY).isPresent());
    Settings settings = isWhole ? given : overlay(old, given, say);
    JobSpec job = JobSpec.parse(settings);
    List<String> taken = old.job().sinks().all().stream().map(Endpoint::url).toList();
    if (job.sinks().all().stream().map(Endpoint::url).anyMatch(taken::contains)) {
      throw new UserError(
          "the new job has a sink of the old one, where the rows of the two could not be told"
              + " apart; name a new table or topic");
    }
    String output =
        settings
            .get(JobOption.OUTPUT)
            .orElseThrow(
                () -> new UserError("--output is required: a new folder for the migrated job"));
    String root = Migration.nameOf(old.root());
    if (Migration.nameOf(output).equals(root)) {
      throw new UserError(
          "--output=" + output + " is the folder to migrate, which stays as it is; name a new one");
    }
    if (MigrationNote.read(Storage.at(output))
        .filter(note -> !note.isDone() && note.from().equals(root))
        .isPresent()) {
      settings = settings.with(JobOption.OVERWRITE, "true");
    } else if (ManifestFile.isIn(output)
        && !settings.get(JobOption.OVERWRITE).map(Boolean::parseBoolean).orElse(false)) {
      throw new UserError(
          "--output="
              + output
              + " holds a job; choose another folder, or add --overwrite to replace it");
    }
    if (old.job().mode() == Mode.INCREMENTAL
        && old.isFinished()
        && job.mode() == Mode.INCREMENTAL
        && given.get(JobOption.FINISH).isEmpty()) {
      settings = settings.with(JobOption.FINISH, "true");
    }
    return job.mode().ends() ? settings : settings.with(JobOption.INCREMENTAL, "true");
  }

  private static Settings overlay(JobFolder old, Settings given, Consumer<String> say) {
    Settings stored = Destinations.removedFrom(old.manifest().options());
    if (old.job().hasSinks()) {
      say.accept(
          "Note: the old job's sinks are not taken over, because the rows of the two jobs would mix"
              + " there.");
    }
    for (JobOption option : JobOption.values()) {
      boolean isGiven = given.values().containsKey(option.key());
      stored = isGiven || option.scope() == JobOption.Scope.RUN ? stored.without(option) : stored;
    }
    Map<String, String> values = new LinkedHashMap<>(stored.values());
    values.putAll(given.values());
    return new Settings(values, given.sources().isEmpty() ? stored.sources() : given.sources());
  }
}
