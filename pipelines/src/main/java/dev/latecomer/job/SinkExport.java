package dev.latecomer.job;

import dev.latecomer.config.Destinations;
import dev.latecomer.config.Endpoint;
import dev.latecomer.config.JobOption;
import dev.latecomer.config.OptionReader;
import dev.latecomer.config.RollUpSpec;
import dev.latecomer.config.Scheme;
import dev.latecomer.config.Settings;
import dev.latecomer.problem.Problems;
import dev.latecomer.problem.UserError;
import dev.latecomer.problem.Words;
import dev.latecomer.runner.RunnerOptions;
import dev.latecomer.runner.TempFolder;
import dev.latecomer.sink.JobSink;
import dev.latecomer.sink.Refusals;
import dev.latecomer.sink.Shape;
import dev.latecomer.sink.Takeover;
import dev.latecomer.storage.Storage;
import dev.latecomer.store.JobFolder;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.beam.sdk.options.PipelineOptions;
import org.jspecify.annotations.Nullable;

/**
 * Makes a sink hold just a folder's rows. Unless the sink is the job's own, it writes nothing in
 * the folder.
 */
public final class SinkExport {
  private final JobFolder folder;
  private final List<JobSink> sinks;
  private final Settings settings;

  /** The given settings may have the sink's own, which then take the place of the job's. */
  public SinkExport(
      JobFolder folder, Shape.Kind kind, @Nullable RollUpSpec rollUp, String url, Settings given) {
    Map<String, String> values = new LinkedHashMap<>(folder.manifest().options().values());
    values
        .keySet()
        .removeIf(
            name ->
                !Scheme.isProperty(name)
                    || given.values().keySet().stream()
                        .anyMatch(own -> own.startsWith(name.substring(0, name.indexOf('.') + 1))));
    values.putAll(given.values());
    this.folder = folder;
    this.settings =
        Destinations.withAbsolutePaths(
            new Settings(values, Map.of()).with(JobOption.RESULTS_TO, url));
    Problems problems = new Problems();
    List<Endpoint> sink =
        Destinations.read(new OptionReader(settings, problems, ""), JobOption.RESULTS_TO, "--to");
    problems.throwIfAny();
    this.sinks = sink.stream().map(one -> JobSink.of(one, folder.job(), kind, rollUp)).toList();
    for (JobSink own : JobSink.allOf(folder.job())) {
      if (sinks.stream().anyMatch(own::clashesWith)) {
        throw new UserError(
            "the job keeps other rows in %s; name another sink, or send those with: latecomer export %s%s --to=..."
                .formatted(own.destination(), Words.shell(folder.root()), own.exportFlags()));
      }
    }
  }

  /** How many current rows the folder has, and a sentence for each sink that refused any. */
  public record Outcome(long rows, List<String> refusals) {}

  public Outcome send(Consumer<String> say) throws IOException {
    Problems problems = new Problems();
    PipelineOptions options = RunnerOptions.read(settings, problems);
    problems.throwIfAny();
    if (settings.values().containsKey("runner")) {
      say.accept("Warning: --runner has no effect on export, which writes from this process.");
    }
    Takeover takeover = Takeover.check(sinks, folder.root(), true, options);
    List<String> refusals = new ArrayList<>();
    long count = 0;
    for (JobSink sink : sinks) {
      try (TempFolder scratch = new TempFolder()) {
        // A folder of an earlier format is read from a copy, and stays as it is.
        boolean isOwn = sink.isOf(folder) && folder.dataRoot().equals(folder.root());
        Storage notes = isOwn ? folder.storage() : Storage.at(scratch.folder().toString());
        count = takeover.restore(sink, folder, notes, say);
        refusals.addAll(Refusals.describe(List.of(sink), notes, ""));
      }
    }
    return new Outcome(count, refusals);
  }
}
