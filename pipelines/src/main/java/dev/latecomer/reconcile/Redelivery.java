package dev.latecomer.reconcile;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.latecomer.config.JobSpec;
import dev.latecomer.row.ResultJson;
import dev.latecomer.sink.Deliveries;
import dev.latecomer.store.Attempt;
import dev.latecomer.store.Audit;
import dev.latecomer.store.Commit;
import dev.latecomer.store.Draft;
import dev.latecomer.store.JobFolder;
import dev.latecomer.store.Lines;
import dev.latecomer.store.Results;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.options.PipelineOptions;
import org.apache.beam.sdk.transforms.Create;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.transforms.ParDo;

/**
 * Sends committed changes to the job's sinks, including any that a failed reconcile left unsent.
 */
final class Redelivery {

  private Redelivery() {}

  /** Nothing if all has been sent. */
  static Optional<Pipeline> build(JobFolder folder, Attempt attempt, PipelineOptions options)
      throws IOException {
    JobSpec job = folder.job();
    int delivered = folder.deliveredThrough();
    List<Commit> unsent =
        folder.commits().stream().filter(commit -> commit.number() > delivered).toList();
    if (unsent.isEmpty() || (job.resultsTo().isEmpty() && job.auditTo().isEmpty())) {
      return Optional.empty();
    }
    Deliveries deliveries = new Deliveries(job, attempt.root());
    deliveries.check(options);
    ResultJson json = new ResultJson(job.columns());
    Set<Instant> times = unsent.stream().map(Commit::at).collect(Collectors.toSet());
    boolean hasNewRecords = unsent.stream().anyMatch(commit -> !commit.addedFiles().isEmpty());
    String rows = attempt.workName(-1);
    String records = attempt.workName(-2);
    try (Draft draft = new Draft(attempt.storage())) {
      for (Commit commit : unsent) {
        new Results(folder.withOnly(commit))
            .restatedRows(row -> draft.addLine(json.printed(row, OptionalLong.empty())));
      }
      draft.commit(rows, false);
    }
    try (Draft draft = new Draft(attempt.storage())) {
      Audit.read(
          folder,
          entry -> {
            boolean isNew =
                entry.resolution() != null
                    ? times.contains(entry.resolution().at())
                    : hasNewRecords && entry.record().laneIndex() >= Reconciler.FIRST_ADDED_LANE;
            if (isNew && !entry.record().isRemoved()) {
              draft.addLine(entry.printed());
            }
          });
      draft.commit(records, false);
    }
    Pipeline pipeline = Pipeline.create(options);
    deliveries.sendResults(
        "SendResults",
        pipeline
            .apply("RowsFile", Create.of(rows))
            .apply("ReadRows", ParDo.of(new ReadLinesFn(attempt))));
    deliveries.sendAudit(
        "SendAudit",
        pipeline
            .apply("AuditFile", Create.of(records))
            .apply("ReadAudit", ParDo.of(new ReadLinesFn(attempt))));
    return Optional.of(pipeline);
  }

  private static final class ReadLinesFn extends DoFn<String, String> {
    private static final long serialVersionUID = 1;

    private final Attempt attempt;

    ReadLinesFn(Attempt attempt) {
      this.attempt = attempt;
    }

    @ProcessElement
    public void read(@Element String name, OutputReceiver<String> out) throws IOException {
      Lines.read(attempt.storage(), name, line -> out.output(new String(line, UTF_8)));
    }
  }
}
