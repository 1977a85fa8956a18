package dev.latecomer.reconcile;

import dev.latecomer.row.Reason;
import dev.latecomer.row.Resolution;
import dev.latecomer.store.JobFolder;
import dev.latecomer.store.audit.Audit;
import dev.latecomer.store.audit.Bookmark;
import dev.latecomer.store.audit.BriefAuditRecord;
import dev.latecomer.store.files.DataFile;
import dev.latecomer.store.files.FileKind;
import java.io.IOException;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * The part of the audit that one reconcile reads, what it leaves pending, and where the next is to
 * go on from.
 *
 * <p>A too-late record that a range or a lookback left pending makes later reconciles read from its
 * commit on. A choice by id, an action by hand, {@code --retain}, and a window that waits for a
 * corrected file all read the whole audit.
 */
public final class Backlog {
  /** Why records stay pending, with what is said before their number and after it. */
  public enum Left {
    NOT_FINAL("Left pending until the job has finished with their windows: ", ""),
    BEYOND_LOOKBACK("Left pending beyond --lookback: ", ""),
    OUT_OF_BOUNDS(
        "Left pending, as they also bear on a window outside --from, --to or --lookback: ",
        " Widen the range to take them in."),
    UNMATCHED(
        "Left pending until a lookup table has their rows: ", " See latecomer audit --pending."),
    NOT_CHOSEN(
        "Left pending, not chosen: ",
        " See latecomer audit --pending, and --accept, --repair and --dismiss.");

    public final String words;
    public final String advice;

    Left(String words, String advice) {
      this.words = words;
      this.advice = advice;
    }
  }

  /** How many audit records are left for each cause, with those that the bookmark has passed. */
  final Map<Left, Long> left = new EnumMap<>(Left.class);

  final Bookmark from;

  /** The bookmark may pass a record with a window that ends before this. */
  private final long oldestEnd;

  /** By source and lane, the first record that is left for a later reconcile. */
  private final Map<Map.Entry<String, Integer>, Long> firstLeft = new HashMap<>();

  private boolean hasLeftAny;

  /** What is done by hand or for a corrected file may bear on any record, so it reads them all. */
  Backlog(Pass pass) throws IOException {
    Request request = pass.request;
    boolean readsAll =
        request.isByHand() || request.reread() != null || !pass.replacements.stale().isEmpty();
    this.oldestEnd = request.isWhole() ? pass.oldestEnd : Long.MIN_VALUE;
    this.from = readsAll ? Bookmark.START : Bookmark.of(pass.folder, oldestEnd);
    left.put(Left.NOT_CHOSEN, from.forHand());
    left.put(Left.BEYOND_LOOKBACK, from.passed() == null ? 0 : from.passed().records());
  }

  void count(Left cause, int records) {
    left.merge(cause, (long) records, Long::sum);
    hasLeftAny |= records > 0;
  }

  /** Notes a record that a later reconcile must look at again. */
  void holdAt(String source, int laneIndex, long sequence) {
    firstLeft.merge(Map.entry(source, laneIndex), sequence, Math::min);
  }

  void holdAt(Resolution proposal) {
    holdAt(proposal.source(), proposal.laneIndex(), proposal.sequence());
  }

  /**
   * The bookmark for the folder as this reconcile left it.
   *
   * @param before the last commit that there was when it began
   * @param madeConflicts those stay pending too
   */
  Bookmark next(
      JobFolder after, int before, boolean madeConflicts, long recheckFrom, int tablesThrough)
      throws IOException {
    // It has read its own commit too, unless one of a running job came in between.
    int read = after.log().reconciledAt() == before + 1 ? before + 1 : before;
    int through = Math.max(from.commit(), Math.min(read, beforeFirstLeft(after)));
    Map<Left, Long> passing = new EnumMap<>(Left.class);
    if ((hasLeftAny || madeConflicts) && through > from.commit()) {
      countPending(from, after, 1, passing);
      countPending(new Bookmark(0, through, 0, 0, 0, null), after, -1, passing);
    }
    Bookmark.Passed passed = from.passed();
    long tooOld = passing.getOrDefault(Left.BEYOND_LOOKBACK, 0L);
    if (tooOld > 0) {
      passed =
          passed == null
              ? new Bookmark.Passed(tooOld, oldestEnd, from.commit(), from.forHand())
              : new Bookmark.Passed(
                  passed.records() + tooOld, oldestEnd, passed.commit(), passed.forHand());
    }
    long forHand = from.forHand() + passing.getOrDefault(Left.NOT_CHOSEN, 0L);
    return new Bookmark(
        after.log().reconciledAt(), through, forHand, recheckFrom, tablesThrough, passed);
  }

  /**
   * A too-late record that the bookmark passes is beyond the lookback, as any other holds it back.
   */
  private static void countPending(
      Bookmark from, JobFolder folder, long sign, Map<Left, Long> counts) throws IOException {
    from.readOn(
        folder,
        record -> true,
        entry -> {
          boolean isTooLate =
              entry.resolution() == null && entry.record().reason() == Reason.TOO_LATE;
          counts.merge(
              isTooLate ? Left.BEYOND_LOOKBACK : Left.NOT_CHOSEN,
              entry.isPending() ? sign : 0,
              Long::sum);
        });
  }

  private int beforeFirstLeft(JobFolder after) throws IOException {
    JobFolder later = after.since(from.commit());
    boolean[] isFound = {false};
    for (DataFile file : firstLeft.isEmpty() ? List.<DataFile>of() : later.files(FileKind.AUDIT)) {
      Audit.readBriefly(
          later.only(file::equals),
          entry -> {
            BriefAuditRecord record = entry.record();
            Long first = firstLeft.get(Map.entry(record.source(), record.laneIndex()));
            isFound[0] |= first != null && record.sequence() >= first;
          });
      if (isFound[0]) {
        return file.firstCommit() - 1;
      }
    }
    return Integer.MAX_VALUE;
  }
}
