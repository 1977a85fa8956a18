package dev.latecomer.job;

import dev.latecomer.aggregate.Result;
import dev.latecomer.config.Columns;
import dev.latecomer.row.ResultJson;
import dev.latecomer.row.ResultRow;
import dev.latecomer.row.Totals;
import dev.latecomer.row.TotalsFn;
import dev.latecomer.store.files.FileKind;
import dev.latecomer.store.files.InProgressFile;
import dev.latecomer.store.files.StoreFn;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Stores result rows. */
final class StoreResultsFn extends StoreFn<Result<String, Totals>, StatusUpdate> {
  private static final long serialVersionUID = 1;

  private final String scope;
  private final Columns columns;
  private final TotalsFn fn;
  private transient @Nullable ResultJson json;

  StoreResultsFn(String folder, boolean survivesPowerLoss, String scope, Columns columns) {
    super(folder, survivesPowerLoss);
    this.scope = scope;
    this.columns = columns;
    this.fn = new TotalsFn(columns);
  }

  @ProcessElement
  public void store(@Element Result<String, Totals> result) throws IOException {
    if (json == null) {
      json = new ResultJson(columns);
    }
    InProgressFile file = file(result.isFinal() ? FileKind.FINAL : FileKind.PROVISIONAL);
    json.writeStored(ResultRow.of(scope, result, fn), file.json());
    file.endLine();
  }
}
