package dev.latecomer.keep;

import static java.util.Objects.requireNonNull;

import dev.latecomer.aggregate.CombineInWindows;
import dev.latecomer.aggregate.Combined;
import dev.latecomer.aggregate.Result;
import dev.latecomer.config.JobSpec;
import dev.latecomer.config.Mode;
import dev.latecomer.config.Settings;
import dev.latecomer.job.KeepStatusFn;
import dev.latecomer.job.StatusUpdate;
import dev.latecomer.route.Judged;
import dev.latecomer.row.Reason;
import dev.latecomer.stamp.Stamper;
import dev.latecomer.storage.Storage;
import dev.latecomer.store.JobFolder;
import dev.latecomer.store.Status;
import dev.latecomer.store.snapshot.Roster;
import dev.latecomer.timer.Runners;
import dev.latecomer.window.Unwindow;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.coders.Coder;
import org.apache.beam.sdk.options.PipelineOptions;
import org.apache.beam.sdk.transforms.Flatten;
import org.apache.beam.sdk.transforms.MapElements;
import org.apache.beam.sdk.transforms.PTransform;
import org.apache.beam.sdk.transforms.ParDo;
import org.apache.beam.sdk.transforms.display.DisplayData;
import org.apache.beam.sdk.values.KV;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.PCollectionList;
import org.apache.beam.sdk.values.PInput;
import org.apache.beam.sdk.values.TypeDescriptor;
import org.jspecify.annotations.Nullable;

/**
 * Stamps, combines, and commits the results, the too-late elements and the lanes' receipts to a
 * job's folder, which {@code latecomer verify} can then check. {@link FoldTooLate} repairs that
 * folder.
 *
 * <p>Limits: one pipeline writes to a folder at a time, and every worker must reach it. A pipeline
 * that starts again must restore its state, or read its open windows' records again. Of sessions,
 * only the final results are stored.
 *
 * <p>With sessions, a start with no state must read each lane from its first record. A start fails
 * if the records differ from their receipts, or if the windows, function or coders differ from the
 * folder's. The outputs may repeat results and, if the source has lost old records, have only a
 * part of a window that is final in the folder.
 *
 * <p>A key is stored as text, or as a column for each field if it has a schema. A null is a
 * backslash and an N, and a key with no schema type is its bytes in Base64. A value is a number, a
 * text, JSON or else its {@code toString()}. An audit record has the element as text, and its
 * coder's bytes.
 *
 * <pre>{@code
 * var counts = pipeline.apply(CommitToFolder.of("out", stamp, count));
 * }</pre>
 */
public final class CommitToFolder<InputT extends PInput, K, V, OutputT>
    extends PTransform<InputT, Combined<K, V, OutputT>> {
  private static final long serialVersionUID = 1;

  private final String folder;
  private final Stamper<InputT, KV<K, V>> stamper;
  private final CombineInWindows<K, V, OutputT> combine;
  private transient @Nullable FolderPlan<K, V, ?, OutputT> applied;

  private CommitToFolder(
      String folder, Stamper<InputT, KV<K, V>> stamper, CombineInWindows<K, V, OutputT> combine) {
    this.folder = folder;
    this.stamper = stamper;
    this.combine = combine;
  }

  /** The folder is a path or a URL. It is made when the pipeline is run. */
  public static <InputT extends PInput, K, V, OutputT> CommitToFolder<InputT, K, V, OutputT> of(
      String folder, Stamper<InputT, KV<K, V>> stamper, CombineInWindows<K, V, OutputT> combine) {
    return new CommitToFolder<>(folder, stamper, combine);
  }

  FolderPlan<K, V, ?, OutputT> plan(Pipeline pipeline, @Nullable Coder<?> input) {
    return FolderPlan.of(
        folder, combine, stamper.valueCoder(pipeline.getCoderRegistry(), input), pipeline);
  }

  @Override
  public Combined<K, V, OutputT> expand(InputT input) {
    PCollection<?> elements = input instanceof PCollection<?> given ? given : null;
    FolderPlan<K, V, ?, OutputT> plan =
        plan(input.getPipeline(), elements == null ? null : elements.getCoder());
    if (plan.findFolder().filter(JobFolder::isFinished).isPresent()) {
      throw new IllegalArgumentException(
          plan.root
              + " holds a run that came to the end of its input, so every window in it is final;"
              + " give a new folder");
    }
    if (!Storage.at(plan.root).isShared() && Runners.isRemote(input.getPipeline().getOptions())) {
      throw new IllegalArgumentException(
          "The runner's workers cannot reach "
              + plan.root
              + "; give a URL such as gs://bucket/folder");
    }
    applied = plan;
    if (Runners.isInExpansionService(input.getPipeline().getOptions())) {
      validate(null);
    }
    boolean isBounded = elements != null && elements.isBounded() == PCollection.IsBounded.BOUNDED;
    var stamps = stamper.stampWith(input, new ReceiptKeeper<>(plan, isBounded));
    var kept =
        stamps
            .batches()
            .apply(
                "Combine", combine.over(new KeepingFn<>(plan), Numbered::value).stampedBatches());
    store(plan, plan.job(isBounded ? Mode.BATCH : Mode.STREAM), stamps, kept);
    return new Combined<>(
        results("Results", kept.results(), plan),
        results("Corrections", kept.corrections(), plan),
        elements("Late", kept.late(), plan),
        elements("TooLate", kept.tooLate(), plan),
        combine.idFn() == null ? null : elements("Duplicates", kept.duplicates(), plan));
  }

  @Override
  public void validate(@Nullable PipelineOptions options) {
    try {
      requireNonNull(applied).createFolder();
    } catch (IOException e) {
      throw new UncheckedIOException(folder + " cannot be written", e);
    }
  }

  @Override
  public void populateDisplayData(DisplayData.Builder builder) {
    builder.add(DisplayData.item("folder", folder).withLabel("Folder"));
  }

  private void store(
      FolderPlan<K, V, ?, OutputT> plan,
      JobSpec job,
      Stamper.Stamps<?> stamps,
      Combined<K, Numbered<V>, KV<OutputT, KV<String, List<String>>>> kept) {
    List<PCollection<KV<String, StatusUpdate>>> notes = new ArrayList<>();
    notes.add(stamps.notes().apply("Lanes", ParDo.of(new StoreSteps.LanesFn(plan.root))));
    notes.add(
        kept.results()
            .apply("Unwindow", Unwindow.of())
            .apply("StoreResults", ParDo.of(new StoreSteps.RowsFn<>(plan, job))));
    notes.add(
        kept.tooLate()
            .apply("StoreTooLate", ParDo.of(new StoreSteps.AuditFn<>(plan, job, Reason.TOO_LATE))));
    if (combine.idFn() != null) {
      notes.add(
          kept.duplicates()
              .apply(
                  "StoreDuplicates",
                  ParDo.of(new StoreSteps.AuditFn<>(plan, job, Reason.DUPLICATE))));
    }
    notes.forEach(updates -> updates.setCoder(StatusUpdate.CODER));
    PCollectionList.of(notes)
        .apply("AllStored", Flatten.pCollections())
        .apply(
            "KeepStatus",
            ParDo.of(
                new KeepStatusFn(
                    plan.root,
                    plan.transaction(),
                    "",
                    new Roster(Map.of(Settings.MAIN_SOURCE, stamps.lanes()), Set.of()),
                    job,
                    Status.NOT_STARTED,
                    null,
                    null)));
  }

  private static <K, OutputT, KeptT> PCollection<Result<K, OutputT>> results(
      String name,
      PCollection<Result<K, KV<OutputT, KeptT>>> kept,
      FolderPlan<K, ?, ?, OutputT> plan) {
    return kept.apply(
            name,
            MapElements.into(new TypeDescriptor<Result<K, OutputT>>() {})
                .via(
                    result ->
                        result.with(
                            result.key(),
                            result.value().getKey(),
                            result.onTimeValue() == null ? null : result.onTimeValue().getKey())))
        .setCoder(Result.coder(plan.keys.coder, plan.outputs.coder));
  }

  private static <K, V> PCollection<Judged<KV<K, V>>> elements(
      String name, PCollection<Judged<KV<K, Numbered<V>>>> numbered, FolderPlan<K, V, ?, ?> plan) {
    return numbered
        .apply(
            name,
            MapElements.into(new TypeDescriptor<Judged<KV<K, V>>>() {})
                .via(
                    judged ->
                        new Judged<>(
                            judged
                                .event()
                                .with(
                                    KV.of(
                                        judged.value().getKey(),
                                        judged.value().getValue().value())),
                            judged.window())))
        .setCoder(Judged.coder(plan.elements.coder));
  }
}
