package dev.latecomer.reconcile;

import static java.util.Objects.requireNonNull;

import dev.latecomer.config.JobSpec;
import dev.latecomer.problem.UserError;
import dev.latecomer.problem.Words;
import dev.latecomer.row.AuditRecord;
import dev.latecomer.row.Reason;
import dev.latecomer.row.Receipt;
import dev.latecomer.row.Resolution;
import dev.latecomer.row.ResultRow;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.function.BiPredicate;

/**
 * Keeps a fold from adding to rows that have been lost, which would restate a window as a part of
 * itself.
 */
final class StoredRowsCheck {
  private final JobSpec job;

  /**
   * By scope and window start, or by scope for sessions: the events that its rows have yet to show.
   */
  private final Map<Map.Entry<String, Long>, Long> owed = new HashMap<>();

  StoredRowsCheck(JobSpec job) {
    this.job = job;
  }

  void add(Receipt page) {
    page.windows()
        .forEach(window -> owe(job.scopeOf(page.source()), window.start(), window.admitted()));
  }

  void add(AuditRecord record) {
    if (record.reason() == Reason.DUPLICATE) {
      owe(job.scopeOf(record.source()), requireNonNull(record.windowStart()).toEpochMilli(), -1);
    }
  }

  void add(Resolution earlier) {
    if (earlier.outcome() == Resolution.Outcome.COUNTED && !earlier.accepted()) {
      owe(job.scopeOf(earlier.source()), earlier.windowStart(), 1);
    }
  }

  void add(ResultRow row) {
    owe(row.source(), row.start(), -row.totals().count());
  }

  /**
   * The filter takes a scope and a window's start, and must pass only those whose rows were all
   * added.
   */
  void require(BiPredicate<String, Long> isRestated) {
    owed.forEach(
        (window, events) -> {
          if (events > 0 && isRestated.test(window.getKey(), window.getValue())) {
            throw new UserError(
                "the stored rows of "
                    + (job.policy().isSessions()
                        ? "the sessions"
                        : "the window at " + Instant.ofEpochMilli(window.getValue()))
                    + " lack "
                    + Words.count(events, "event")
                    + " that the job counted, so there is nothing whole to add to. Nothing was"
                    + " changed; see latecomer verify, and restore the rows"
                    + (job.policy().isSessions() ? " from a copy" : " with --strategy=backfill"));
          }
        });
  }

  private void owe(String scope, long start, long events) {
    owed.merge(Map.entry(scope, job.policy().isSessions() ? 0 : start), events, Long::sum);
  }
}
