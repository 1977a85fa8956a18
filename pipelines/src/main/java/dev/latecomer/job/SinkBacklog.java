package dev.latecomer.job;

import dev.latecomer.config.Endpoint;
import dev.latecomer.config.JobSpec;
import dev.latecomer.config.Settings;
import dev.latecomer.connector.file.InputFiles;
import dev.latecomer.problem.Problems;
import dev.latecomer.problem.UserError;
import dev.latecomer.row.ResultReader;
import dev.latecomer.row.ResultWriter;
import dev.latecomer.runner.Execution;
import dev.latecomer.runner.RunnerOptions;
import dev.latecomer.sink.Outbox;
import dev.latecomer.store.JobFolder;
import dev.latecomer.store.audit.Audit;
import dev.latecomer.store.files.FileKind;
import dev.latecomer.store.files.Lines;
import dev.latecomer.store.result.Results;
import dev.latecomer.store.snapshot.Snapshot;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Consumer;
import org.apache.beam.sdk.options.PipelineOptions;

/**
 * Sends the sinks what was committed with snapshots, and a sink that has been added all that is
 * current.
 */
final class SinkBacklog {
  private static final String NOTE = "sinks";

  /** These sinks have all that was committed up to this snapshot. */
  record Sent(int snapshot, List<String> resultsTo, List<String> auditTo) {
    static Sent of(int snapshot, JobSpec job) {
      return new Sent(
          snapshot,
          job.resultsTo().stream().map(Endpoint::url).toList(),
          job.auditTo().stream().map(Endpoint::url).toList());
    }
  }

  private interface Gatherer {
    void addTo(Outbox outbox) throws IOException;
  }

  private final JobFolder folder;
  private final Settings settings;
  private final Consumer<String> say;

  private SinkBacklog(JobFolder folder, Settings settings, Consumer<String> say) {
    this.folder = folder;
    this.settings = settings;
    this.say = say;
  }

  /** Records which sinks the job has had so far. It must come before its options change. */
  static void noteSinks(JobFolder folder) throws IOException {
    JobFolder.writeStatusFile(folder.storage(), NOTE, sent(folder));
  }

  static void send(JobFolder folder, Settings settings, Consumer<String> say) throws IOException {
    try {
      new SinkBacklog(folder, settings, say).send();
    } catch (IOException | UserError e) {
      throw new IOException(
          "the folder is up to date, but its sinks are not, and the next run will try them again: "
              + e.getMessage(),
          e);
    }
  }

  private static Sent sent(JobFolder folder) throws IOException {
    return JobFolder.readStatusFile(folder.storage(), NOTE, Sent.class)
        .orElse(Sent.of(0, folder.job()));
  }

  private void send() throws IOException {
    JobSpec job = folder.job();
    Sent sent = sent(folder);
    List<Snapshot> unsent =
        job.hasSinks() ? Snapshot.after(sent.snapshot(), folder.storage()) : List.of();
    JobSpec known =
        job.withSinks(
            among(job.resultsTo(), sent.resultsTo(), true),
            among(job.auditTo(), sent.auditTo(), true));
    JobSpec added =
        job.withSinks(
            among(job.resultsTo(), sent.resultsTo(), false),
            among(job.auditTo(), sent.auditTo(), false));
    List<String> files = unsent.stream().flatMap(snapshot -> snapshot.files().stream()).toList();
    if (!files.isEmpty()) {
      deliver(known, outbox -> addFiles(files, known, outbox));
    }
    deliver(added, outbox -> addAll(added, outbox));
    Sent now =
        Sent.of(unsent.stream().mapToInt(Snapshot::number).max().orElse(sent.snapshot()), job);
    if (!now.equals(sent)) {
      JobFolder.writeStatusFile(folder.storage(), NOTE, now);
    }
  }

  private static List<Endpoint> among(List<Endpoint> sinks, List<String> urls, boolean isKnown) {
    return sinks.stream().filter(sink -> urls.contains(sink.url()) == isKnown).toList();
  }

  private void addFiles(List<String> files, JobSpec sinks, Outbox outbox) throws IOException {
    ResultReader reader = new ResultReader(sinks.columns());
    ResultWriter writer = new ResultWriter(sinks.columns());
    try {
      for (String name : files) {
        if (!sinks.resultsTo().isEmpty()
            && (FileKind.FINAL.owns(name) || FileKind.PROVISIONAL.owns(name))) {
          Lines.read(
              folder.storage(),
              name,
              line -> outbox.addRow(writer.printed(reader.read(line), OptionalLong.empty())));
        } else if (!sinks.auditTo().isEmpty() && FileKind.AUDIT.owns(name)) {
          Lines.read(
              folder.storage(),
              name,
              line -> {
                if (!Audit.parse(line).isRemoved()) {
                  outbox.addAuditRecord(line);
                }
              });
        }
      }
    } catch (NoSuchFileException mergedSince) {
      addAll(sinks, outbox);
    }
  }

  private void addAll(JobSpec sinks, Outbox outbox) throws IOException {
    ResultWriter writer = new ResultWriter(sinks.columns());
    if (!sinks.resultsTo().isEmpty()) {
      new Results(folder).newest(row -> outbox.addRow(writer.printed(row, OptionalLong.empty())));
    }
    if (!sinks.auditTo().isEmpty()) {
      Audit.print(folder, record -> true, false, outbox::addAuditRecord);
    }
  }

  private void deliver(JobSpec sinks, Gatherer rows) throws IOException {
    if (!sinks.hasSinks()) {
      return;
    }
    // A stream's runner is busy with the stream, or was told to let go of it.
    PipelineOptions options =
        sinks.isIncremental()
            ? RunnerOptions.read(settings, new Problems())
            : RunnerOptions.inProcess(settings);
    try (Outbox outbox = new Outbox(sinks, InputFiles.absolute(folder.root()));
        Execution execution =
            Execution.prepare(
                options, RunnerOptions.properties(settings, options), Optional.empty(), say)) {
      rows.addTo(outbox);
      execution.start(outbox.pipeline(options));
      if (!execution.await()) {
        throw new IOException("it was stopped");
      }
    }
  }
}
