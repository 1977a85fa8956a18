package dev.latecomer.job;

import dev.latecomer.combine.ResultBlock;
import dev.latecomer.config.JobSpec;
import dev.latecomer.row.ResultJson;
import dev.latecomer.row.ResultRow;
import dev.latecomer.store.Draft;
import dev.latecomer.store.Shelf;
import dev.latecomer.store.StoreFn;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Stores result rows. */
final class StoreResultsFn extends StoreFn<ResultBlock, Note> {
  private static final long serialVersionUID = 1;

  private final String scope;
  private final JobSpec job;
  private transient @Nullable ResultJson json;

  StoreResultsFn(String folder, boolean survivesPowerLoss, String scope, JobSpec job) {
    super(folder, survivesPowerLoss);
    this.scope = scope;
    this.job = job;
  }

  @ProcessElement
  public void store(@Element ResultBlock rows) throws IOException {
    if (json == null) {
      json = new ResultJson(job.columns());
    }
    for (int row = 0; row < rows.size(); row++) {
      Draft draft = draft(rows.isFinal() ? Shelf.FINAL : Shelf.PROVISIONAL);
      json.writeStored(ResultRow.of(scope, rows, row, job.policy()), draft.json());
      draft.endLine();
    }
  }
}
