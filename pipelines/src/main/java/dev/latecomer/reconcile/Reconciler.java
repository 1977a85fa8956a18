package dev.latecomer.reconcile;

import dev.latecomer.config.LookupSpec;
import dev.latecomer.connector.file.InputFiles;
import dev.latecomer.job.RunRequest;
import dev.latecomer.job.lookup.TableIntake;
import dev.latecomer.ledger.Shortages;
import dev.latecomer.ledger.Verifier;
import dev.latecomer.problem.UserError;
import dev.latecomer.problem.Words;
import dev.latecomer.row.Resolution;
import dev.latecomer.row.ResultRow;
import dev.latecomer.runner.Execution;
import dev.latecomer.runner.RunnerOptions;
import dev.latecomer.runner.WorkerModules;
import dev.latecomer.sink.Takeover;
import dev.latecomer.storage.Storage;
import dev.latecomer.store.Commit;
import dev.latecomer.store.JobFolder;
import dev.latecomer.store.Log;
import dev.latecomer.store.Replacements;
import dev.latecomer.store.Stage;
import dev.latecomer.store.Visitor;
import dev.latecomer.store.audit.Bookmark;
import dev.latecomer.store.compaction.Compactor;
import dev.latecomer.store.files.DataFile;
import dev.latecomer.store.lookup.TableNews;
import dev.latecomer.store.progress.FileNotices;
import dev.latecomer.store.result.Results;
import dev.latecomer.store.transaction.LastReconcile;
import dev.latecomer.store.transaction.Transaction;
import dev.latecomer.store.upgrade.Upgrade;
import java.io.Closeable;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.options.PipelineOptions;
import org.jspecify.annotations.Nullable;

/**
 * Reconciles on one runner. Each reconcile writes its changes aside, and then commits them in one
 * step.
 */
public record Reconciler(
    PipelineOptions runner, Map<String, String> runnerProperties, Consumer<String> say) {
  /**
   * What a reconcile did, or would do, and what it left pending.
   *
   * @param gaps where the audit has fewer records than the receipts say, so that they stay
   *     uncounted
   */
  public record Report(
      long rows,
      Map<Resolution.Outcome, Long> resolved,
      int addedFiles,
      Map<Backlog.Left, Long> left,
      long removed,
      List<String> warnings,
      List<String> gaps) {}

  /** Folds in all that is pending for a run's job, on the Direct runner in this process. */
  public static Report foldInProcess(
      RunRequest run, Consumer<String> say, Visitor<ResultRow> restated) throws IOException {
    Reconciler reconciler = new Reconciler(RunnerOptions.inProcess(run.settings()), Map.of(), say);
    CarriedResolutions.applyStanding(run.output(), reconciler, restated);
    return reconciler.run(run.output(), Request.whole(), restated);
  }

  Report run(String root, Request request, Visitor<ResultRow> restated) throws IOException {
    return run(root, request, false, null, restated);
  }

  /** Visits each restated row, once it is committed unless this is a dry run. */
  public Report run(
      String root,
      Request request,
      boolean isDryRun,
      @Nullable Duration retain,
      Visitor<ResultRow> restated)
      throws IOException {
    Instant now = Instant.now().truncatedTo(ChronoUnit.MILLIS);
    List<String> warnings = new ArrayList<>();
    Closeable lock =
        Storage.at(isDryRun ? JobFolder.open(root).dataRoot() : root)
            .lock("reconcile")
            .orElseThrow(
                () ->
                    new IOException(
                        "another reconcile is working on " + root + "; this one changed nothing"));
    try (lock) {
      if (!isDryRun) {
        Upgrade.inPlace(InputFiles.absolute(root), "reconcile");
      }
      // Opened under the lock, so that it sees every earlier reconcile.
      JobFolder folder = JobFolder.open(root);
      Transaction transaction =
          new Transaction(Stage.beginOutsideRun(InputFiles.absolute(folder.dataRoot())));
      try (Findings findings = new Findings(transaction, folder.job());
          TableNews tables = new TableNews()) {
        Commit begun =
            Commit.by(Commit.Command.RECONCILE, now)
                .withFiles(
                    newTableRows(folder, request, tables, transaction),
                    StoredRows.toReplace(folder, request, warnings::add))
                .correcting(AddedFiles.read(folder, request, transaction, warnings::add), Map.of());
        // A plain fold does not look again if nothing has been committed since the last one did.
        Shortages shortages =
            request.equals(Request.whole()) && Bookmark.of(folder).commit() == folder.version()
                ? new Shortages()
                : Verifier.shortages(folder);
        JobFolder added =
            changesNothing(begun)
                ? folder
                : folder.with(transaction.withPending(begun, folder.log()));
        Planner planner =
            restate(new Pass(added, request, now), shortages, transaction, findings, warnings::add);
        Commit commit =
            transaction.withPending(
                begun.correcting(begun.addedFiles(), planner.targets.replacedThrough),
                folder.log());
        JobFolder after =
            changesNothing(commit)
                ? folder
                : isDryRun ? folder.with(commit) : commit(folder, transaction, commit);
        boolean isNoted = !isDryRun && shortages.audit().isEmpty();
        if (isNoted) {
          boolean madeConflicts = findings.resolved.containsKey(Resolution.Outcome.CONFLICT);
          planner
              .backlog
              .next(
                  after,
                  folder.version(),
                  madeConflicts,
                  planner.recheckFrom,
                  planner.tablesThrough)
              .write(folder.storage());
        }
        if (!isDryRun) {
          tables.note(after, false);
          // Before retention, which removes the records that a sink must still be sent.
          Takeover.renew(after, runner, say);
        }
        if (isNoted && request.isWhole()) {
          new LastReconcile(now, Duration.between(now, Instant.now()).toMillis())
              .write(folder.storage());
        }
        long removed =
            retain == null
                ? 0
                : Retention.apply(after, now.minus(retain), isDryRun ? null : transaction);
        after = isDryRun ? after : after.latest();
        new Replacements(after).warning().ifPresent(warnings::add);
        return new Report(
            visitRestated(after.since(folder.version()), restated),
            findings.resolved,
            begun.addedFiles().size(),
            planner.backlog.left,
            removed,
            warnings,
            shortages.audit());
      } finally {
        transaction.end();
      }
    }
  }

  /** Returns how many there were. */
  private static long visitRestated(JobFolder news, Visitor<ResultRow> visitor) throws IOException {
    long[] rows = {0};
    new Results(news)
        .restatedRows(
            row -> {
              rows[0]++;
              visitor.visit(row);
            });
    return rows[0];
  }

  /** Commits a draft that lists all its files. */
  public static JobFolder commit(JobFolder folder, Transaction transaction, Commit commit)
      throws IOException {
    // Merging reads the files of earlier nights, so that is left to the job while it has runs to
    // come.
    Log log =
        folder.isFinished()
            ? transaction.commitAsItIs(commit, folder.log())
            : transaction.append(new Compactor(transaction).mergeNew(commit), folder.log());
    for (Commit.AddedFile added : commit.addedFiles()) {
      if (added.replaces() != null) {
        FileNotices.withdraw(folder.storage(), added.source(), added.file().path());
      }
    }
    return folder.with(log);
  }

  /**
   * A job that has not ended takes in its tables itself, and amends its open windows as it does.
   */
  private List<DataFile> newTableRows(
      JobFolder folder, Request request, TableNews rows, Transaction transaction)
      throws IOException {
    if (folder.job().hasLookups() && request.strategy() == Request.Strategy.REPLAY) {
      throw new UserError(
          "--strategy=replay cannot go with lookups, because the source does not tell what the"
              + " tables held; remove it");
    }
    if (folder.isFinished() && request.takesLookups()) {
      try {
        TableIntake.read(folder, rows, say);
      } catch (UserError e) {
        throw String.valueOf(e.getMessage()).contains("--" + LookupSpec.PREFIX)
            ? new UserError(
                e.getMessage()
                    + ". The job has ended, so other options take latecomer migrate; or mend the"
                    + " table, and reconcile again",
                e)
            : e;
      }
    }
    return rows.isEmpty() ? List.of() : rows.write(folder.job(), transaction);
  }

  private static boolean changesNothing(Commit commit) {
    return commit.added().isEmpty()
        && commit.removed().isEmpty()
        && commit.addedFiles().isEmpty()
        && commit.replacedThrough().isEmpty();
  }

  /** Leaves the resolutions and the new rows pending in the transaction. */
  private Planner restate(
      Pass pass,
      Shortages shortages,
      Transaction transaction,
      Findings findings,
      Consumer<String> warn)
      throws IOException {
    RestatePipeline pipeline = new RestatePipeline(pass.folder, transaction.stage());
    Planner planner = new Planner(pass, findings, pipeline);
    planner.plan(warn);
    if (!shortages.versions().isEmpty()
        && pass.request.dismissal() == null
        && !(pipeline.isEmpty() && findings.resolved.isEmpty())) {
      throw new UserError(
          Words.harmless(shortages.versions().get(0))
              + ", so it is not known which version counts. Nothing was changed; restore the folder"
              + " from a copy, or use latecomer migrate");
    }
    if (!pass.job.counting().amends() && !pass.request.rebuildsAllOf(pass.folder)) {
      StoredRows.requireWhole(pass, shortages.rows(), planner.targets);
    }
    findings.finish();
    if (!pipeline.isEmpty()) {
      RestateFn restate = new RestateFn(pass.job, transaction, pass.readsVersions(), pass.now);
      Pipeline built = pipeline.build(runner, planner.targets.recounted, planner.source, restate);
      WorkerModules.loadFor(pass.job, runner);
      try (Execution execution =
          Execution.prepare(runner, runnerProperties, Optional.empty(), say)) {
        execution.start(built);
        if (!execution.await()) {
          throw new IOException(
              "the pipeline was not followed to its end; do not detach from a reconcile");
        }
      }
    }
    return planner;
  }
}
