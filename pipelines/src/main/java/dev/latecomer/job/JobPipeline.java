package dev.latecomer.job;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.latecomer.columnar.JudgedBlock;
import dev.latecomer.columnar.Selection;
import dev.latecomer.combine.CombineBlocks;
import dev.latecomer.combine.ResultBlock;
import dev.latecomer.config.JobSpec;
import dev.latecomer.lane.BlockSource;
import dev.latecomer.lane.Rewind;
import dev.latecomer.lane.SourceBatch;
import dev.latecomer.lane.SourceContext;
import dev.latecomer.row.AuditRecord;
import dev.latecomer.row.Auditor;
import dev.latecomer.row.Json;
import dev.latecomer.runner.RunnerProfile;
import dev.latecomer.sink.Deliveries;
import dev.latecomer.store.Manifest;
import dev.latecomer.time.TimeRules;
import dev.latecomer.window.WindowPolicy;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.coders.Coder;
import org.apache.beam.sdk.coders.ListCoder;
import org.apache.beam.sdk.io.Read;
import org.apache.beam.sdk.options.PipelineOptions;
import org.apache.beam.sdk.transforms.FlatMapElements;
import org.apache.beam.sdk.transforms.Flatten;
import org.apache.beam.sdk.transforms.MapElements;
import org.apache.beam.sdk.transforms.ParDo;
import org.apache.beam.sdk.transforms.WithKeys;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.PCollectionList;
import org.apache.beam.sdk.values.PCollectionTuple;
import org.apache.beam.sdk.values.TupleTag;
import org.apache.beam.sdk.values.TypeDescriptor;
import org.apache.beam.sdk.values.TypeDescriptors;

/** Builds the job from the library's transforms. Saved state is found by these steps' names. */
public final class JobPipeline {
  private static final Coder<StatusUpdate> NOTES = Json.coder(StatusUpdate.class);
  private static final Coder<AuditRecord> AUDIT = Json.coder(AuditRecord.class);

  private final Pipeline pipeline;
  private final JobSpec job;
  private final Manifest manifest;
  private final String folder;
  private final Rewind rewind;

  private JobPipeline(
      PipelineOptions options, JobSpec job, Manifest manifest, String folder, Rewind rewind) {
    this.pipeline = Pipeline.create(options);
    this.job = job;
    this.manifest = manifest;
    this.folder = folder;
    this.rewind = rewind;
  }

  public static Pipeline build(
      PipelineOptions options, JobSpec job, Manifest manifest, String folder, Rewind rewind) {
    JobPipeline builder = new JobPipeline(options, job, manifest, folder, rewind);
    job.scopes().forEach(builder::addScope);
    return builder.pipeline;
  }

  private void addScope(String scope) {
    String step = stepOf(scope);
    List<PCollection<JudgedBlock>> blocks = new ArrayList<>();
    List<PCollection<StatusUpdate>> notes = new ArrayList<>();
    int lanes = 0;
    for (int i = 0; i < job.sources().size(); i++) {
      SourceContext source = new SourceContext(job, i, manifest.sources().get(i), folder, rewind);
      String name = source.source().name();
      if (job.scopeOf(name).equals(scope)) {
        lanes += source.lanes().size();
        PCollection<SourceBatch> batches =
            pipeline.apply(
                "Read." + name,
                Read.from(
                    new BlockSource(
                        source, RunnerProfile.of(pipeline.getOptions()).reopensReaders())));
        blocks.add(
            batches
                .apply(
                    "Blocks." + name,
                    FlatMapElements.into(TypeDescriptor.of(JudgedBlock.class))
                        .via(batch -> batch.blocks))
                .setCoder(JudgedBlock.CODER));
        notes.add(
            batches
                .apply("StoreReceipts." + name, ParDo.of(new StoreReceiptsFn(folder, isDurable())))
                .setCoder(NOTES));
      }
    }
    PCollectionTuple combined =
        (blocks.size() == 1
                ? blocks.get(0)
                : PCollectionList.of(blocks).apply(step + "AllBlocks", Flatten.pCollections()))
            .apply(
                step + "Aggregate",
                new CombineBlocks(
                    job.columns().aggregates(),
                    job.policy(),
                    manifest.shards(),
                    job.columns().keepsIds()));
    Map<String, PCollection<List<AuditRecord>>> audits = new LinkedHashMap<>();
    for (TupleTag<Selection> kind : List.of(CombineBlocks.REJECTED, CombineBlocks.DUPLICATES)) {
      if (combined.has(kind)) {
        audits.put(step + "Audit." + kind.getId(), audit(scope, kind.getId(), combined.get(kind)));
      }
    }
    PCollection<ResultBlock> results = withoutStored(scope, combined.get(CombineBlocks.RESULTS));

    audits.forEach(
        (name, records) ->
            notes.add(
                records
                    .apply("Store" + name, ParDo.of(new StoreAuditFn(folder, isDurable())))
                    .setCoder(NOTES)));
    notes.add(
        results
            .apply(
                step + "StoreResults",
                ParDo.of(new StoreResultsFn(folder, isDurable(), scope, job)))
            .setCoder(NOTES));
    addSinks(scope, results, audits.values());
    PCollectionList.of(notes)
        .apply(step + "AllStored", Flatten.pCollections())
        .apply(step + "OneKeeper", WithKeys.of(""))
        .apply(
            step + "KeepStatus",
            ParDo.of(new KeepStatusFn(folder, scope, lanes, job, rewind.statusOf(scope))));
  }

  /** A stream that was rewound leaves out the audit records that it had stored. */
  private PCollection<List<AuditRecord>> audit(
      String scope, String kind, PCollection<Selection> selections) {
    Auditor auditor = new Auditor(job);
    WindowPolicy policy = job.policy();
    long stored = rewind.statusOf(scope).completeThrough();
    return selections
        .apply(
            stepOf(scope) + "Audit." + kind,
            MapElements.into(TypeDescriptors.lists(TypeDescriptor.of(AuditRecord.class)))
                .via(
                    selection ->
                        auditor.records(selection).stream()
                            .filter(record -> !Rewind.isStored(record, policy, stored))
                            .toList()))
        .setCoder(ListCoder.of(AUDIT));
  }

  /** And likewise the rows, of which it has only a part of the events. */
  private PCollection<ResultBlock> withoutStored(String scope, PCollection<ResultBlock> results) {
    long lateness = job.policy().allowedLateness().getMillis();
    long stored = rewind.statusOf(scope).completeThrough();
    return !job.isStream()
        ? results
        : results
            .apply(
                stepOf(scope) + "SkipStoredResults",
                MapElements.into(TypeDescriptor.of(ResultBlock.class))
                    .via(
                        rows ->
                            rows.filter(row -> TimeRules.expiry(rows.end(row), lateness) > stored)))
            .setCoder(results.getCoder());
  }

  /** A checkpoint or a status must not outlast the rows that it vouches for. */
  private boolean isDurable() {
    return job.isStream();
  }

  private static String stepOf(String scope) {
    return scope.isEmpty() ? "" : scope + ".";
  }

  private void addSinks(
      String scope,
      PCollection<ResultBlock> results,
      Collection<PCollection<List<AuditRecord>>> audits) {
    String step = stepOf(scope);
    Deliveries deliveries = new Deliveries(job, folder);
    if (!job.resultsTo().isEmpty()) {
      deliveries.sendResults(
          step + "SendResults",
          results.apply(step + "PrintResults", ParDo.of(new PrintRowFn(scope, job))));
    }
    if (!job.auditTo().isEmpty()) {
      deliveries.sendAudit(
          step + "SendAudit",
          PCollectionList.of(audits)
              .apply(step + "AllAudit", Flatten.pCollections())
              .apply(
                  step + "PrintAudit",
                  FlatMapElements.into(TypeDescriptors.strings())
                      .via(
                          records ->
                              records.stream()
                                  .map(record -> new String(Json.bytes(record), UTF_8))
                                  .toList())));
    }
  }
}
