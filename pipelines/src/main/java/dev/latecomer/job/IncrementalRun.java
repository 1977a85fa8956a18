package dev.latecomer.job;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Maps;
import dev.latecomer.connector.Increment;
import dev.latecomer.connector.Input;
import dev.latecomer.connector.Survey;
import dev.latecomer.job.lookup.TableIntake;
import dev.latecomer.job.seal.Sealer;
import dev.latecomer.problem.UserError;
import dev.latecomer.problem.Words;
import dev.latecomer.row.Decision;
import dev.latecomer.runner.Execution;
import dev.latecomer.sink.SinkFeed;
import dev.latecomer.store.JobFolder;
import dev.latecomer.store.Manifest;
import dev.latecomer.store.SourcePlan;
import dev.latecomer.store.Stage;
import dev.latecomer.store.progress.FileNotices;
import dev.latecomer.store.progress.Journal;
import dev.latecomer.store.snapshot.Position;
import dev.latecomer.store.snapshot.Snapshot;
import dev.latecomer.store.transaction.Transaction;
import dev.latecomer.time.TimeRules;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.apache.beam.sdk.Pipeline;

/**
 * Reads what is new since the last snapshot into a stage, and commits that with the next.
 *
 * <p>The process that starts it also commits it, so it cannot detach from a cluster. {@code
 * filesAs=partitions} is refused, because each new file would be a new lane.
 */
final class IncrementalRun {
  private final RunRequest request;
  private final Launcher launcher;
  private final Consumer<String> say;
  private final Map<String, Increment> increments = new LinkedHashMap<>();

  IncrementalRun(RunRequest request, Launcher launcher, Consumer<String> say) {
    this.request = request;
    this.launcher = launcher;
    this.say = say;
  }

  /** The folder is at a snapshot, and takes the manifest only with the next. */
  JobRun.Outcome run(JobFolder folder, Manifest manifest) throws IOException {
    Snapshot previous = folder.snapshot();
    for (Stage left : Stage.ofRuns(request.root())) {
      // With no lock, a stage may be that of a run which is still going.
      if (folder.storage().hasLocks() || left.number() <= previous.number()) {
        left.discard();
      }
    }
    Transaction.deleteOrphans(request.root());
    for (SourcePlan plan : manifest.sources()) {
      Input input = new Input(request.job().source(plan.name()), plan, request.root());
      increments.put(
          plan.name(),
          input
              .connector()
              .increment(
                  input, Maps.transformValues(previous.lanesOf(plan.name()), Position::cursor)));
    }
    List<String> unread = publishNotices(folder);
    List<String> news =
        increments.values().stream()
            .filter(found -> !found.lanesWithNews().isEmpty())
            .map(Increment::description)
            .toList();
    if (folder.isFinished() && !news.isEmpty()) {
      throw new UserError(
          "the job in "
              + folder.root()
              + " was finished, and no final window reopens for "
              + Words.harmless(String.join(" and ", news))
              + (request.job().sources().stream().allMatch(source -> source.table() != null)
                  ? "; "
                  : "; fold new files in with latecomer reconcile --strategy=backfill, or ")
              + "recompute the job with latecomer migrate");
    }
    if (request.finishes() && !unread.isEmpty()) {
      throw new UserError(
          "--finish would make windows final without some records: "
              + Words.harmless(unread.get(0)));
    }
    if (news.isEmpty()
        && !TableIntake.hasWaitingAmendments(previous)
        && manifest.changes().equals(folder.manifest().changes())
        && (!request.finishes() || folder.isFinished())) {
      JobFolder same = previous.number() == 0 ? folder.rewrite(manifest) : folder;
      // A table's compactions are passed now, because their history may be gone by the next run.
      new Journal(same.storage())
          .write(increments.values().stream().flatMap(one -> one.decisions().stream()).toList());
      SinkFeed.updateAll(same, request.runner());
      return new JobRun.Outcome(
          JobRun.Ending.FINISHED, same, IncrementReport.ofNothingNew(same, unread));
    }
    Stage stage = Stage.next(request.root(), previous.number() + 1);
    try {
      return runIn(
          stage,
          folder,
          manifest.with(increments.values().stream().map(Increment::plan).toList()),
          previous,
          unread);
    } catch (IOException | RuntimeException e) {
      if (!stage.isCommitted()) {
        discardQuietly(stage);
      }
      throw e;
    }
  }

  private JobRun.Outcome runIn(
      Stage stage, JobFolder folder, Manifest manifest, Snapshot previous, List<String> unread)
      throws IOException {
    QuietLanes quiet =
        new QuietLanes(
            request.job(),
            request.finishes() ? Snapshot.NONE : previous,
            increments,
            System.currentTimeMillis());
    JobFolder staged = JobFolder.create(stage.folder(), manifest);
    Journal journal = new Journal(staged.storage());
    journal.write(decisions(folder, manifest, previous));
    try (Execution prepared = launcher.prepare(request, manifest, Optional.empty())) {
      request.requireAttached(prepared);
      Pipeline pipeline =
          request.pipeline(
              manifest.with(increments.values().stream().map(Increment::bounded).toList()),
              new RunStart(quiet.start(previous), previous, stage, !request.finishes()));
      launcher.follow(prepared, pipeline, request, staged, monitor -> {});
      if (!prepared.hasRunToItsEnd()) {
        discardQuietly(stage);
        return new JobRun.Outcome(JobRun.Ending.STOPPED, folder);
      }
    }
    Map<String, Snapshot.Scope> scopes =
        Sealer.outcome(staged.job(), stage)
            .orElseThrow(
                () ->
                    new IOException(
                        "the runner ended the job before all was stored, so nothing was changed"));
    List<Decision> raises = new ArrayList<>();
    scopes.replaceAll((name, reached) -> quiet.raisedIn(reached, raises));
    journal.write(raises);
    Sealer sealer = new Sealer(folder, manifest, stage, scopes);
    List<String> gaps = sealer.ledger().gaps();
    if (!gaps.isEmpty()) {
      discardQuietly(stage);
      return new JobRun.Outcome(JobRun.Ending.FINISHED, folder, IncrementReport.ofUnbalanced(gaps));
    }
    JobFolder committed = sealer.commit();
    SinkFeed.updateAll(committed, request.runner());
    return new JobRun.Outcome(
        JobRun.Ending.FINISHED,
        committed,
        IncrementReport.of(committed, increments, sealer, unread));
  }

  /** All that this run's readers must follow, who see only the stage's journal. */
  private List<Decision> decisions(JobFolder folder, Manifest manifest, Snapshot previous)
      throws IOException {
    List<Decision> decisions = new ArrayList<>();
    for (SourcePlan plan : manifest.sources()) {
      String source = plan.name();
      decisions.addAll(requireNonNull(increments.get(source)).decisions());
      Map<Integer, Position> lanes = previous.lanesOf(source);
      new Journal(folder.storage())
          .read(source).stream()
              .filter(
                  known ->
                      known.isAboutRecord()
                          && lanes.containsKey(known.laneIndex())
                          && known.sequence()
                              >= requireNonNull(lanes.get(known.laneIndex())).status().read())
              .forEach(decisions::add);
      // A lane that has been added starts where the others are, so that no final window reopens.
      long watermark = previous.scope(request.job().scopeOf(source)).completeThrough();
      if (watermark > TimeRules.START_OF_TIME) {
        IntStream.range(lanes.size(), AddedLanes.lanesOf(request, plan).size())
            .forEach(added -> decisions.add(Decision.raised(source, added, 0, watermark)));
      }
    }
    return decisions;
  }

  /** Returns those about records that stay unread, which the ledger shows until they are mended. */
  private List<String> publishNotices(JobFolder folder) throws IOException {
    List<String> unread = new ArrayList<>();
    for (Map.Entry<String, Increment> source : increments.entrySet()) {
      List<FileNotices.Notice> notices = source.getValue().notices();
      notices.stream()
          .filter(notice -> !notice.isUnread())
          .forEach(notice -> Survey.warn(notice.text(), say));
      FileNotices now =
          new FileNotices(
              System.currentTimeMillis(),
              notices.stream().filter(FileNotices.Notice::isUnread).toList());
      if (!now.unread().equals(FileNotices.read(folder.storage(), source.getKey()).unread())) {
        now.write(folder.storage(), source.getKey());
      }
      unread.addAll(now.unread());
    }
    return unread;
  }

  private static void discardQuietly(Stage stage) {
    try {
      new Transaction(stage).end();
    } catch (IOException stillBeingWritten) {
      // The next run removes it.
    }
  }
}
