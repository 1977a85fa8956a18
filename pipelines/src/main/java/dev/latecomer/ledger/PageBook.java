package dev.latecomer.ledger;

import dev.latecomer.problem.Words;
import dev.latecomer.row.Reason;
import dev.latecomer.row.Receipt;
import dev.latecomer.store.Status;
import dev.latecomer.store.audit.BriefAuditRecord;
import dev.latecomer.time.TimeRules;
import java.util.Collection;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BiPredicate;

/**
 * Holds the audit against the receipts, page by page. Duplicates are the {@link WindowBook}'s
 * affair.
 */
final class PageBook {
  private record Lane(String source, int index) {}

  private static final class Page {
    final long to;
    final String places;
    final boolean isSettled;
    final Map<Reason, Long> expected = new EnumMap<>(Reason.class);
    final Map<Reason, Long> found = new EnumMap<>(Reason.class);

    Page(Receipt receipt, boolean isSettled) {
      this.to = receipt.to();
      this.places = receipt.first() + " to " + receipt.last();
      this.isSettled = isSettled;
      expected.put(Reason.TOO_LATE, receipt.tooLate());
      expected.put(Reason.FUTURE, receipt.future());
      expected.put(Reason.UNREADABLE, receipt.unreadable());
    }
  }

  private final Map<Lane, TreeMap<Long, Page>> lanes = new LinkedHashMap<>();
  private final Map<Lane, Long> filtered = new HashMap<>();
  private final Gaps gaps;
  private final Map<Reason, Long> stored = new EnumMap<>(Reason.class);

  PageBook(Gaps gaps) {
    this.gaps = gaps;
  }

  /**
   * Takes receipts in order. False means that a running job has yet to store the page before it.
   */
  boolean add(Receipt receipt, Status status) {
    Lane lane = new Lane(receipt.source(), receipt.laneIndex());
    boolean isSettled =
        receipt.watermark() < status.completeThrough()
            || receipt.watermark() == TimeRules.END_OF_TIME;
    if (receipt.from() != end(lane)) {
      if (!isSettled) {
        return false;
      }
      gaps.add(
          "source "
              + receipt.source()
              + ": the receipts for "
              + Words.count(receipt.from() - end(lane), "record")
              + " before "
              + receipt.first()
              + " are missing");
    }
    receipt
        .loss()
        .ifPresent(
            loss ->
                gaps.add(
                    "source "
                        + receipt.source()
                        + ": "
                        + loss
                        + ", in or just before "
                        + receipt.first()
                        + " to "
                        + receipt.last()));
    filtered.merge(lane, receipt.filtered(), Long::sum);
    lanes
        .computeIfAbsent(lane, added -> new TreeMap<>())
        .put(receipt.from(), new Page(receipt, isSettled));
    return true;
  }

  /** False means that a running job has yet to store the record's receipt. */
  boolean add(BriefAuditRecord record, Status status) {
    TreeMap<Long, Page> pages = lanes.get(new Lane(record.source(), record.laneIndex()));
    Map.Entry<Long, Page> page = pages == null ? null : pages.floorEntry(record.sequence());
    if (page != null && record.sequence() < page.getValue().to) {
      page.getValue().found.merge(record.reason(), 1L, Long::sum);
    } else if (status.isFinished()) {
      gaps.add("no receipt covers the audit record for " + record.lane() + ":" + record.position());
    } else {
      return false;
    }
    stored.merge(record.reason(), 1L, Long::sum);
    return true;
  }

  long stored(Reason reason) {
    return stored.getOrDefault(reason, 0L);
  }

  /** Notes the gaps, and returns how many audit records a running job has yet to store. */
  long close(Collection<Status> statuses) {
    long pending = compare(gaps, (expected, found) -> !found.equals(expected));
    statuses.stream()
        .filter(Status::isFinished)
        .flatMap(status -> status.lanes().stream())
        .forEach(
            lane -> {
              long covered = end(new Lane(lane.source(), lane.index()));
              if (covered != lane.read()) {
                gaps.add(
                    "source "
                        + lane.source()
                        + ", lane "
                        + lane.name()
                        + ": "
                        + Words.count(lane.read(), "record")
                        + " were read, and the receipts end after "
                        + Words.number(covered));
              }
              long inReceipts = filtered.getOrDefault(new Lane(lane.source(), lane.index()), 0L);
              if (inReceipts != lane.filtered()) {
                gaps.add(
                    "source "
                        + lane.source()
                        + ", lane "
                        + lane.name()
                        + ": the reader filtered "
                        + Words.count(lane.filtered(), "record")
                        + ", and the receipts have "
                        + Words.number(inReceipts));
              }
            });
    return pending;
  }

  /** Notes each count that is wrong, and returns how many records are merely still to come. */
  long compare(Gaps into, BiPredicate<Long, Long> isWrong) {
    long pending = 0;
    for (Map.Entry<Lane, TreeMap<Long, Page>> lane : lanes.entrySet()) {
      for (Page page : lane.getValue().values()) {
        for (Reason reason : Reason.values()) {
          long expected = page.expected.getOrDefault(reason, 0L);
          long found = page.found.getOrDefault(reason, 0L);
          if (!page.isSettled && found <= expected) {
            pending += expected - found;
          } else if (isWrong.test(expected, found)) {
            into.add(
                "source "
                    + lane.getKey().source()
                    + ", "
                    + page.places
                    + ": the reader saw "
                    + Words.number(expected)
                    + " "
                    + reason
                    + ", and the audit has "
                    + Words.number(found));
          }
        }
      }
    }
    return pending;
  }

  private long end(Lane lane) {
    TreeMap<Long, Page> pages = lanes.get(lane);
    return pages == null ? 0 : pages.lastEntry().getValue().to;
  }
}
