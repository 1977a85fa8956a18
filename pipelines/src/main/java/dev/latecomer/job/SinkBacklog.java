package dev.latecomer.job;

import dev.latecomer.config.Endpoint;
import dev.latecomer.config.JobSpec;
import dev.latecomer.config.Settings;
import dev.latecomer.config.Sinks;
import dev.latecomer.connector.file.InputFiles;
import dev.latecomer.problem.Problems;
import dev.latecomer.problem.UserError;
import dev.latecomer.row.Auditor;
import dev.latecomer.row.ResultReader;
import dev.latecomer.row.ResultWriter;
import dev.latecomer.runner.Execution;
import dev.latecomer.runner.RunnerOptions;
import dev.latecomer.sink.Outbox;
import dev.latecomer.store.JobFolder;
import dev.latecomer.store.audit.Audit;
import dev.latecomer.store.event.LateRecords;
import dev.latecomer.store.files.FileKind;
import dev.latecomer.store.files.Lines;
import dev.latecomer.store.result.Results;
import dev.latecomer.store.result.RowChoice;
import dev.latecomer.store.snapshot.Snapshot;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.util.List;
import java.util.Objects;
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
  record Sent(int snapshot, List<String> resultsTo, List<String> auditTo, List<String> lateTo) {
    Sent {
      lateTo = Objects.requireNonNullElse(lateTo, List.of());
    }

    static Sent of(int snapshot, JobSpec job) {
      Sinks sinks = job.sinks();
      return new Sent(snapshot, urls(sinks.results()), urls(sinks.audit()), urls(sinks.late()));
    }

    /** The job with only the sinks that are among these, or with only the others. */
    JobSpec choose(JobSpec job, boolean isKnown) {
      Sinks sinks = job.sinks();
      return job.withSinks(
          new Sinks(
              among(sinks.results(), resultsTo, isKnown),
              among(sinks.audit(), auditTo, isKnown),
              among(sinks.late(), lateTo, isKnown)));
    }

    private static List<String> urls(List<Endpoint> sinks) {
      return sinks.stream().map(Endpoint::url).toList();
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
    JobSpec known = sent.choose(job, true);
    JobSpec added = sent.choose(job, false);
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

  private void addFiles(List<String> files, JobSpec job, Outbox outbox) throws IOException {
    ResultReader reader = new ResultReader(job.columns());
    ResultWriter writer = new ResultWriter(job.columns());
    try {
      for (String name : files) {
        if (!job.sinks().results().isEmpty()
            && (FileKind.FINAL.owns(name) || FileKind.PROVISIONAL.owns(name))) {
          Lines.read(
              folder.storage(),
              name,
              line -> outbox.addRow(writer.printed(reader.read(line), OptionalLong.empty())));
        } else if (!job.sinks().audit().isEmpty() && FileKind.AUDIT.owns(name)) {
          Lines.read(
              folder.storage(),
              name,
              line -> {
                if (!Audit.parse(line).isRemoved()) {
                  outbox.addAuditRecord(line);
                }
              });
        } else if (!job.sinks().late().isEmpty() && FileKind.LATE.owns(name)) {
          Auditor auditor = new Auditor(job);
          Lines.read(
              folder.storage(),
              name,
              line ->
                  LateRecords.read(
                      line,
                      job,
                      RowChoice.ALL,
                      late -> outbox.addLateRecord(late.printed(auditor))));
        }
      }
    } catch (NoSuchFileException mergedSince) {
      addAll(job, outbox);
    }
  }

  private void addAll(JobSpec job, Outbox outbox) throws IOException {
    ResultWriter writer = new ResultWriter(job.columns());
    if (!job.sinks().results().isEmpty()) {
      new Results(folder).newest(row -> outbox.addRow(writer.printed(row, OptionalLong.empty())));
    }
    if (!job.sinks().audit().isEmpty()) {
      Audit.print(folder, record -> true, false, outbox::addAuditRecord);
    }
    if (!job.sinks().late().isEmpty()) {
      Auditor auditor = new Auditor(job);
      LateRecords.scan(folder, RowChoice.ALL, late -> outbox.addLateRecord(late.printed(auditor)));
    }
  }

  private void deliver(JobSpec job, Gatherer rows) throws IOException {
    if (!job.hasSinks()) {
      return;
    }
    // A stream's runner is busy with the stream, or was told to let go of it.
    PipelineOptions options =
        job.isIncremental()
            ? RunnerOptions.read(settings, new Problems())
            : RunnerOptions.inProcess(settings);
    try (Outbox outbox = new Outbox(job, InputFiles.absolute(folder.root()));
        Execution execution =
            Execution.prepare(
                options, RunnerOptions.properties(settings, options), Optional.empty(), say)) {
      rows.addTo(outbox);
      execution.start(outbox.pipeline(options));
      // A stop that comes as it ends must still keep the job from going on.
      if (!execution.await() || execution.wasStopped()) {
        throw new IOException("it was stopped");
      }
    }
  }
}
