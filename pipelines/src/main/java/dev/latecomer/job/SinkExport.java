package dev.latecomer.job;

import dev.latecomer.config.Destinations;
import dev.latecomer.config.Endpoint;
import dev.latecomer.config.JobOption;
import dev.latecomer.config.JobSpec;
import dev.latecomer.config.OptionReader;
import dev.latecomer.config.Scheme;
import dev.latecomer.config.Settings;
import dev.latecomer.config.Sinks;
import dev.latecomer.problem.Problems;
import dev.latecomer.problem.UserError;
import dev.latecomer.runner.Execution;
import dev.latecomer.runner.RunnerOptions;
import dev.latecomer.runner.RunnerProfile;
import dev.latecomer.runner.TempFolder;
import dev.latecomer.sink.Deliveries;
import dev.latecomer.sink.FileExport;
import dev.latecomer.sink.Outbox;
import dev.latecomer.sink.Refusals;
import dev.latecomer.sink.Shape;
import dev.latecomer.storage.Storage;
import dev.latecomer.store.JobFolder;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.beam.sdk.options.PipelineOptions;

/** Sends a folder's rows to a sink that need not be the job's. It writes nothing in the folder. */
public final class SinkExport {
  private final Shape.Kind kind;
  private final JobSpec job;
  private final Settings settings;

  /** The given settings may have the sink's own, which then take the place of the job's. */
  public SinkExport(JobFolder folder, Shape.Kind kind, String url, Settings given) {
    Map<String, String> values = new LinkedHashMap<>(folder.manifest().options().values());
    values
        .keySet()
        .removeIf(
            name ->
                !Scheme.isProperty(name)
                    || given.values().keySet().stream()
                        .anyMatch(own -> own.startsWith(name.substring(0, name.indexOf('.') + 1))));
    values.putAll(given.values());
    this.kind = kind;
    this.settings =
        Destinations.withAbsolutePaths(
            new Settings(values, Map.of()).with(JobOption.RESULTS_TO, url));
    Problems problems = new Problems();
    List<Endpoint> sink =
        Destinations.read(new OptionReader(settings, problems, ""), JobOption.RESULTS_TO, "--to");
    problems.throwIfAny();
    this.job =
        folder
            .job()
            .withSinks(
                new Sinks(
                    kind == Shape.Kind.RESULTS ? sink : List.of(),
                    kind == Shape.Kind.AUDIT ? sink : List.of(),
                    kind == Shape.Kind.LATE ? sink : List.of()));
  }

  /** Returns a sentence for each sink that refused any. */
  public List<String> send(FileExport.Source rows, Consumer<String> say) throws IOException {
    Problems problems = new Problems();
    PipelineOptions options = RunnerOptions.read(settings, problems);
    problems.throwIfAny();
    if (!RunnerProfile.of(options).runsHere(options)) {
      throw new UserError("export runs in this process; leave out the options that name a cluster");
    }
    try (TempFolder scratch = new TempFolder()) {
      String root = scratch.folder().toString();
      Deliveries deliveries = new Deliveries(job, root);
      deliveries.check(options);
      if (settings.forRunner().isEmpty() && deliveries.sendDirectly(rows)) {
        return Refusals.describe(Storage.at(root), "");
      }
      try (Outbox outbox = new Outbox(job, root);
          Execution execution =
              Execution.prepare(
                  options, RunnerOptions.properties(settings, options), Optional.empty(), say)) {
        rows.forEach(
            switch (kind) {
              case RESULTS -> outbox::addRow;
              case AUDIT -> outbox::addAuditRecord;
              case LATE -> outbox::addLateRecord;
            });
        execution.start(outbox.pipeline(options));
        if (!execution.await()) {
          throw new IOException("it was stopped before all was sent; run it again");
        }
      }
      return Refusals.describe(Storage.at(root), "");
    }
  }
}
