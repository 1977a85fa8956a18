package dev.latecomer.job;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.latecomer.aggregate.CombineInWindows;
import dev.latecomer.aggregate.Combined;
import dev.latecomer.aggregate.Result;
import dev.latecomer.config.JobSpec;
import dev.latecomer.event.LaneEvent;
import dev.latecomer.row.AuditRecord;
import dev.latecomer.row.Auditor;
import dev.latecomer.row.Json;
import dev.latecomer.row.Totals;
import dev.latecomer.row.TotalsFn;
import dev.latecomer.sink.Deliveries;
import dev.latecomer.source.Block;
import dev.latecomer.source.LaneSource;
import dev.latecomer.source.Rewind;
import dev.latecomer.source.SourceContext;
import dev.latecomer.store.Manifest;
import dev.latecomer.time.Stamped;
import dev.latecomer.window.Unwindow;
import dev.latecomer.window.WindowPolicy;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.coders.Coder;
import org.apache.beam.sdk.io.Read;
import org.apache.beam.sdk.options.PipelineOptions;
import org.apache.beam.sdk.transforms.Filter;
import org.apache.beam.sdk.transforms.FlatMapElements;
import org.apache.beam.sdk.transforms.Flatten;
import org.apache.beam.sdk.transforms.MapElements;
import org.apache.beam.sdk.transforms.ParDo;
import org.apache.beam.sdk.transforms.WithKeys;
import org.apache.beam.sdk.values.KV;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.PCollectionList;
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
    String step = scope.isEmpty() ? "" : scope + ".";
    // A checkpoint or a status must not outlast the rows that it vouches for.
    boolean durable = job.isStream();
    List<PCollection<List<Stamped<KV<String, LaneEvent>>>>> events = new ArrayList<>();
    Map<String, PCollection<AuditRecord>> audits = new LinkedHashMap<>();
    List<PCollection<StatusUpdate>> notes = new ArrayList<>();
    int lanes = 0;
    for (int i = 0; i < job.sources().size(); i++) {
      SourceContext source = new SourceContext(job, i, manifest.sources().get(i), folder, rewind);
      String name = source.source().name();
      if (job.scopeOf(name).equals(scope)) {
        lanes += source.laneCount();
        PCollection<Block> blocks =
            pipeline.apply("Read." + name, Read.from(new LaneSource(source)));
        events.add(
            blocks
                .apply(
                    "Events." + name,
                    MapElements.into(new TypeDescriptor<List<Stamped<KV<String, LaneEvent>>>>() {})
                        .via(block -> block.events))
                .setCoder(Block.EVENTS_CODER));
        audits.put(
            "Rejects." + name,
            blocks.apply(
                "Rejects." + name,
                FlatMapElements.into(TypeDescriptor.of(AuditRecord.class))
                    .via(block -> block.rejects)));
        notes.add(
            blocks
                .apply("StoreReceipts." + name, ParDo.of(new StoreReceiptsFn(folder, durable)))
                .setCoder(NOTES));
      }
    }

    Combined<String, LaneEvent, Totals> combined =
        (events.size() == 1
                ? events.get(0)
                : PCollectionList.of(events).apply(step + "AllEvents", Flatten.pCollections()))
            .apply(step + "Aggregate", combine().stampedBatches());
    Auditor auditor = new Auditor(job);
    audits.put(
        step + "TooLate",
        combined
            .tooLate()
            .apply(
                step + "TooLate",
                MapElements.into(TypeDescriptor.of(AuditRecord.class)).via(auditor::tooLate)));
    if (job.columns().keepsIds()) {
      audits.put(
          step + "Duplicates",
          combined
              .duplicates()
              .apply(
                  step + "Duplicates",
                  MapElements.into(TypeDescriptor.of(AuditRecord.class)).via(auditor::duplicate)));
    }
    audits.values().forEach(records -> records.setCoder(AUDIT));
    store(scope, combined.results(), audits, notes, lanes);
  }

  private void store(
      String scope,
      PCollection<Result<String, Totals>> all,
      Map<String, PCollection<AuditRecord>> audits,
      List<PCollection<StatusUpdate>> notes,
      int lanes) {
    String step = scope.isEmpty() ? "" : scope + ".";
    boolean durable = job.isStream();
    PCollection<Result<String, Totals>> results = all;
    if (job.isStream()) {
      long stored = rewind.statusOf(scope).completeThrough();
      WindowPolicy policy = job.policy();
      results =
          results.apply(
              step + "SkipStoredResults",
              Filter.by(result -> result.finalAt().getMillis() > stored));
      audits.replaceAll(
          (name, records) ->
              records.apply(
                  "SkipStored" + name,
                  Filter.by(record -> !Rewind.isStored(record, policy, stored))));
    }
    audits.forEach(
        (name, records) ->
            notes.add(
                records
                    .apply("Store" + name, ParDo.of(new StoreAuditFn(folder, durable)))
                    .setCoder(NOTES)));
    notes.add(
        results
            .apply(
                step + "StoreResults",
                ParDo.of(new StoreResultsFn(folder, durable, scope, job.columns())))
            .setCoder(NOTES)
            .apply(step + "UnwindowResults", Unwindow.of()));

    addSinks(step, scope, results, audits.values());

    PCollectionList.of(notes)
        .apply(step + "AllStored", Flatten.pCollections())
        .apply(step + "OneKeeper", WithKeys.of(""))
        .apply(
            step + "KeepStatus",
            ParDo.of(new KeepStatusFn(folder, scope, lanes, job, rewind.statusOf(scope))));
  }

  private void addSinks(
      String step,
      String scope,
      PCollection<Result<String, Totals>> results,
      Collection<PCollection<AuditRecord>> audits) {
    Deliveries deliveries = new Deliveries(job, folder);
    if (!job.resultsTo().isEmpty()) {
      deliveries.sendResults(
          step + "SendResults",
          results.apply(step + "PrintResults", ParDo.of(new PrintRowFn(scope, job.columns()))));
    }
    if (!job.auditTo().isEmpty()) {
      deliveries.sendAudit(
          step + "SendAudit",
          PCollectionList.of(audits)
              .apply(step + "AllAudit", Flatten.pCollections())
              .apply(
                  step + "PrintAudit",
                  MapElements.into(TypeDescriptors.strings())
                      .via(record -> new String(Json.bytes(record), UTF_8))));
    }
  }

  private CombineInWindows<String, LaneEvent, Totals> combine() {
    CombineInWindows<String, LaneEvent, Totals> combine =
        CombineInWindows.perKey(new TotalsFn(job.columns()), job.policy());
    if (job.policy().isSessions()) {
      return combine;
    }
    combine = combine.withShards(manifest.shards());
    return job.columns().keepsIds()
        ? combine.withDeduplication(event -> event.event().id())
        : combine;
  }
}
