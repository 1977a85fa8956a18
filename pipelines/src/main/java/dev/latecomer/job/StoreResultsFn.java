package dev.latecomer.job;

import dev.latecomer.aggregate.Timing;
import dev.latecomer.combine.ResultBlock;
import dev.latecomer.config.JobSpec;
import dev.latecomer.row.ResultMapping;
import dev.latecomer.row.ResultRow;
import dev.latecomer.store.files.FileKind;
import dev.latecomer.store.files.InProgressFile;
import dev.latecomer.store.transaction.Transaction;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Stores result rows. */
final class StoreResultsFn extends StoreFn<ResultBlock> {
  private static final long serialVersionUID = 1;

  private final String scope;
  private final JobSpec job;
  private final boolean isContinuous;
  private transient @Nullable ResultMapping usual;
  private transient @Nullable ResultMapping withAccumulators;

  StoreResultsFn(Transaction transaction, String scope, JobSpec job) {
    super(transaction, job);
    this.scope = scope;
    this.job = job;
    this.isContinuous = job.mode().commitsAsItGoes();
  }

  @ProcessElement
  public void store(@Element ResultBlock rows) throws IOException {
    if (usual == null || withAccumulators == null) {
      usual = new ResultMapping(job.columns(), job.hasRollUps());
      withAccumulators = new ResultMapping(job.columns(), true);
    }
    for (int row = 0; row < rows.size(); row++) {
      InProgressFile file = file(rows.isFinal() ? FileKind.FINAL : FileKind.PROVISIONAL);
      file.cover(rows.start(row));
      file.cover(job.policy().lastLookUp(rows.start(row), rows.end(row)));
      // Until a stream's window is final, only this row can tell what late records were added to.
      file.add(
          isContinuous && rows.timing(row) == Timing.ON_TIME ? withAccumulators : usual,
          ResultRow.of(scope, rows, row, job));
    }
  }
}
