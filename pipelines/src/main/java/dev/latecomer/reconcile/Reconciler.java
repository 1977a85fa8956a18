package dev.latecomer.reconcile;

import dev.latecomer.format.InputFile;
import dev.latecomer.problem.UserError;
import dev.latecomer.row.Resolution;
import dev.latecomer.row.ResultRow;
import dev.latecomer.runner.Execution;
import dev.latecomer.source.InputFiles;
import dev.latecomer.source.LateFile;
import dev.latecomer.source.Reread;
import dev.latecomer.source.SourceContext;
import dev.latecomer.store.Attempt;
import dev.latecomer.store.Audit;
import dev.latecomer.store.Commit;
import dev.latecomer.store.Draft;
import dev.latecomer.store.FolderLock;
import dev.latecomer.store.JobFolder;
import dev.latecomer.store.LastReconcile;
import dev.latecomer.store.Results;
import dev.latecomer.store.Visitor;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.options.PipelineOptions;
import org.jspecify.annotations.Nullable;

/** One reconcile: it writes its changes aside, shows them, and then commits them in one step. */
public final class Reconciler {
  /** Far above the index of any lane that a job starts with. */
  static final int FIRST_ADDED_LANE = 1_000_000;

  /** What a reconcile did, or would do, and what it left pending. */
  public record Report(
      long rows,
      Map<Resolution.Outcome, Long> resolved,
      int addedFiles,
      long notFinalYet,
      long beyondLookback,
      long notChosen,
      long removed) {}

  private final Request request;
  private final PipelineOptions runner;
  private final Map<String, String> flinkConf;
  private final Instant now = Instant.now().truncatedTo(ChronoUnit.MILLIS);

  public Reconciler(Request request, PipelineOptions runner, Map<String, String> flinkConf) {
    this.request = request;
    this.runner = runner;
    this.flinkConf = flinkConf;
  }

  /** Visits each restated row, once it is committed unless this is a dry run. */
  public Report run(
      String root, boolean isDryRun, @Nullable Duration retain, Visitor<ResultRow> restated)
      throws IOException {
    FolderLock lock =
        FolderLock.acquire(root, "reconcile")
            .orElseThrow(
                () ->
                    new IOException(
                        "another reconcile is working on " + root + "; this one changed nothing"));
    try (lock) {
      // Opened under the lock, so that it sees every earlier commit.
      JobFolder folder = JobFolder.open(root);
      Attempt attempt = Attempt.begin(folder, InputFiles.absolute(root));
      try (Work work = new Work(attempt)) {
        List<Commit.AddedFile> added =
            request.strategy() == Request.Strategy.BACKFILL ? addFiles(folder, attempt) : List.of();
        Planner planner = restate(folder.with(commitOf(folder, attempt, added)), attempt, work);
        Commit commit = commitOf(folder, attempt, added);
        long removed = 0;
        if (!isDryRun) {
          if (!commit.parts().isEmpty()) {
            attempt.commit(commit);
          }
          // Before retention, which removes the records that a sink must still be sent.
          deliver(commit.parts().isEmpty() ? folder : folder.with(commit), attempt);
          removed = retain == null ? 0 : Retention.apply(folder.with(commit), now.minus(retain));
          new LastReconcile(now, Duration.between(now, Instant.now()).toMillis())
              .write(folder.storage());
        }
        return report(folder.withOnly(commit), planner, added.size(), removed, restated);
      } finally {
        attempt.tidy();
      }
    }
  }

  private Commit commitOf(JobFolder folder, Attempt attempt, List<Commit.AddedFile> added)
      throws IOException {
    return new Commit(
        folder.commits().stream().mapToInt(Commit::number).max().orElse(0) + 1,
        now,
        request.strategy().toString(),
        attempt.parts(),
        added);
  }

  private Planner restate(JobFolder folder, Attempt attempt, Work work) throws IOException {
    Planner planner = new Planner(folder, request, work);
    try (Draft dismissals = new Draft(attempt.storage())) {
      planner.chooseRecords(new Additions(folder, request, now), dismissals);
      dismissals.commit(attempt.name(Commit.Kind.RESOLUTIONS, "dismissed"), true);
    }
    planner.gatherRows();
    if (planner.targets.isEmpty()) {
      return planner;
    }
    boolean fromSource = request.strategy() != Request.Strategy.FOLD;
    List<Reread> pages = fromSource ? planner.gatherSource() : List.of();
    runToEnd(
        RestatePipeline.build(
            runner,
            folder,
            attempt,
            work.finish(),
            pages,
            planner.targets,
            new RestateFn(folder.job(), attempt, fromSource, now)));
    return planner;
  }

  private void deliver(JobFolder folder, Attempt attempt) throws IOException {
    try {
      Optional<Pipeline> pipeline = Redelivery.build(folder, attempt, runner);
      if (pipeline.isPresent()) {
        runToEnd(pipeline.get());
        folder.markDelivered();
      }
    } catch (IOException | UserError e) {
      throw new IOException(
          "the folder is reconciled, but its sinks are not, and the next reconcile will try them"
              + " again: "
              + e.getMessage(),
          e);
    }
  }

  private void runToEnd(Pipeline pipeline) throws IOException {
    try (Execution execution = Execution.prepare(runner, flinkConf, Optional.empty(), said -> {})) {
      execution.start(pipeline);
      if (!execution.await()) {
        throw new IOException(
            "the pipeline was not followed to its end; do not detach from a reconcile");
      }
    }
  }

  /** A stream finds its own new input, so only sources of plain files are looked at. */
  private static List<Commit.AddedFile> addFiles(JobFolder folder, Attempt attempt)
      throws IOException {
    List<Commit.AddedFile> earlier =
        folder.commits().stream().flatMap(commit -> commit.addedFiles().stream()).toList();
    List<Commit.AddedFile> added = new ArrayList<>();
    try (Draft audit = new Draft(attempt.storage());
        Draft receipts = new Draft(attempt.storage())) {
      for (SourceContext source : SourceContext.allOf(folder)) {
        String name = source.source().name();
        Map<String, Long> known =
            Stream.concat(
                    source.plan().files().stream(),
                    earlier.stream()
                        .filter(file -> file.source().equals(name))
                        .map(Commit.AddedFile::file))
                .collect(Collectors.toMap(InputFile::name, InputFile::size));
        for (InputFile file :
            source.source().stream() == null
                ? InputFiles.match(source.source().input())
                : List.<InputFile>of()) {
          if (!known.containsKey(file.name())) {
            LateFile.read(
                source,
                file,
                FIRST_ADDED_LANE + earlier.size() + added.size(),
                audit::add,
                receipts::add);
            added.add(new Commit.AddedFile(name, file));
          } else if (!known.get(file.name()).equals(file.size())) {
            throw new UserError(
                file.path()
                    + " has changed in size since it was read; put new records in a new file, or"
                    + " run the job again. Nothing was changed");
          }
        }
      }
      audit.commit(attempt.name(Commit.Kind.AUDIT, "added"), true);
      receipts.commit(attempt.name(Commit.Kind.RECEIPTS, "added"), true);
    }
    return added;
  }

  private static Report report(
      JobFolder change, Planner planner, int addedFiles, long removed, Visitor<ResultRow> restated)
      throws IOException {
    long[] rows = {0};
    new Results(change)
        .restatedRows(
            row -> {
              rows[0]++;
              restated.visit(row);
            });
    Map<Resolution.Outcome, Long> resolved = new EnumMap<>(Resolution.Outcome.class);
    change.readCommitted(
        Commit.Kind.RESOLUTIONS,
        line -> resolved.merge(Audit.parseResolution(line).outcome(), 1L, Long::sum));
    return new Report(
        rows[0],
        resolved,
        addedFiles,
        planner.notFinalYet,
        planner.beyondLookback,
        planner.notChosen,
        removed);
  }
}
