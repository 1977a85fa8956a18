package dev.latecomer.ledger;

import dev.latecomer.config.JobSpec;
import dev.latecomer.row.AuditRecord;
import dev.latecomer.row.Receipt;
import dev.latecomer.store.Status;
import dev.latecomer.store.audit.BriefAuditRecord;
import java.util.Collection;
import java.util.List;
import java.util.Map;

/** The part of verifying that a command which reads the whole audit anyway can do on its way. */
public final class AuditCheck {
  private final Map<String, Status> statuses;
  private final JobSpec job;
  private final PageBook pages = new PageBook(new Gaps());

  /** The statuses must have been read before the receipts. */
  public AuditCheck(JobSpec job, Map<String, Status> statuses, Collection<List<Receipt>> lanes) {
    this.job = job;
    this.statuses = statuses;
    lanes.forEach(lane -> lane.forEach(page -> pages.add(page, statusOf(page.source()))));
  }

  public void add(AuditRecord record) {
    if (!record.wasAdmitted()) {
      pages.add(BriefAuditRecord.of(record, job.columns()), statusOf(record.source()));
    }
  }

  /** The pages that have fewer audit records than their readers saw, in words. */
  public List<String> missing() {
    Gaps gaps = new Gaps();
    pages.compare(gaps, (expected, found) -> found < expected);
    return gaps.all();
  }

  private Status statusOf(String source) {
    return statuses.getOrDefault(job.scopeOf(source), Status.NOT_STARTED);
  }
}
