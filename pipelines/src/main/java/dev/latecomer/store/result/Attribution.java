package dev.latecomer.store.result;

import dev.latecomer.config.JobSpec;
import dev.latecomer.row.Cause;
import dev.latecomer.row.Cell;
import dev.latecomer.row.Difference;
import dev.latecomer.row.KeptEvent;
import dev.latecomer.row.LaneId;
import dev.latecomer.row.Reason;
import dev.latecomer.row.Resolution;
import dev.latecomer.row.Span;
import dev.latecomer.row.Superseded;
import dev.latecomer.store.JobFolder;
import dev.latecomer.store.Replacements;
import dev.latecomer.store.audit.Audit;
import dev.latecomer.store.event.LateRecords;
import dev.latecomer.store.event.Versions;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Splits how far rows have moved since a commit among the causes, by the records that are stored.
 */
public final class Attribution {

  private final JobSpec job;
  private final Moves moves;
  private final Replacements replacements;
  private final boolean hasRereads;
  private final boolean isMigrated;

  /** Of the records that a person chose, or that took another's place. */
  private final Map<KeptEvent.Place, Cause> known = new HashMap<>();

  /**
   * {@code isMigrated} says that the commit is a migration's. The new job has yet to reconcile what
   * the old one had, so all that reconciling does is then a part of reading again.
   */
  public Attribution(JobFolder folder, int commit, RowChoice rows, boolean isMigrated)
      throws IOException {
    this.job = folder.job();
    this.isMigrated = isMigrated;
    this.replacements = new Replacements(folder);
    this.hasRereads = folder.corrections().stream().anyMatch(later -> later.number() > commit);
    RowChoice choice = Moves.ofRecords(rows, job);
    this.moves =
        new Moves(
            job,
            job.policy().isSessions() ? choice.between(RowChoice.ALL.from(), choice.to()) : choice);
    JobFolder commits = folder.since(commit);
    List<Resolution> counted = new ArrayList<>();
    Audit.resolutions(
        commits.only(choice::mayBeIn),
        one -> {
          if (one.event() != null && one.outcome() == Resolution.Outcome.COUNTED) {
            counted.add(one);
          }
          if (one.event() != null
              && (one.accepted()
                  || one.reason() == Reason.FUTURE
                  || one.reason() == Reason.UNREADABLE)) {
            known.put(KeptEvent.of(one, job).place(), Cause.MANUAL);
          }
        });
    // All of them, because a record may come into a chosen window from any other.
    new Versions(commits).superseded(this::takeOut);
    LateRecords.read(commits, choice, late -> bringIn(late.record(), late.window(), false));
    counted.forEach(
        one ->
            bringIn(
                KeptEvent.of(one, job),
                one.window(),
                isMigrated || (one.id().isEmpty() && !one.isAmendment())));
  }

  private void takeOut(Superseded note) {
    KeptEvent by = note.by();
    if (note.record().withdraws()
        || (by == null ? note.reconciledAt() == null : !note.wasCounted())) {
      return;
    }
    Cause cause =
        by == null || isOfCorrectedFile(by) || (isMigrated && note.reconciledAt() != null)
            ? Cause.REREAD
            : known.get(by.place()) == Cause.MANUAL
                ? Cause.MANUAL
                : Cause.ofReplacing(note.record(), by);
    if (by != null) {
      known.put(by.place(), cause);
    }
    moves.add(
        note.record().cellIn(job, note.window()),
        cause,
        Difference.of(note.record(), job.columns()).negated());
  }

  private void bringIn(KeptEvent record, Span window, boolean isReread) {
    if (!record.withdraws()) {
      Cause cause =
          isReread || isOfCorrectedFile(record)
              ? Cause.REREAD
              : known.getOrDefault(record.place(), Cause.ofAdding(record));
      moves.add(record.cellIn(job, window), cause, Difference.of(record, job.columns()));
    }
  }

  private boolean isOfCorrectedFile(KeptEvent record) {
    return record.amendment() == 0
        && replacements.rankOf(LaneId.ofRank(record.laneRank()).index()).isPresent();
  }

  /**
   * The parts of a row's difference, which add up to it. What no record accounts for goes to the
   * likeliest cause, and so does all of a session's, whose bounds may have moved.
   */
  public Map<Cause, Difference> split(Cell row, Difference whole) {
    boolean isSession = job.policy().isSessions();
    // A record just before a session makes it another.
    long reach = isSession ? job.policy().sessionEnd(row.start()) - row.start() - 1 : 0;
    Map<Cause, Difference> parts =
        moves.of(new Cell(row.source(), row.key(), row.start() - reach, row.end())).amounts();
    Cause likeliest =
        hasRereads && replacements.touches(row.source(), row.window())
            ? Cause.REREAD
            : parts.keySet().stream()
                .max(Comparator.naturalOrder())
                .filter(last -> isSession || last == Cause.MANUAL || parts.size() == 1)
                .orElse(isMigrated ? Cause.REREAD : Cause.LATE);
    if (isSession) {
      parts.clear();
    }
    parts.merge(
        likeliest, parts.values().stream().reduce(whole, Difference::minus), Difference::plus);
    parts.values().removeIf(part -> !part.changesAnything());
    return parts;
  }
}
