package dev.latecomer.job;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.latecomer.aggregate.Result;
import dev.latecomer.config.Columns;
import dev.latecomer.row.ResultJson;
import dev.latecomer.row.ResultRow;
import dev.latecomer.row.Totals;
import dev.latecomer.row.TotalsFn;
import java.io.IOException;
import java.util.OptionalLong;
import org.apache.beam.sdk.transforms.DoFn;

/** Gives each result the form in which the commands print it. */
final class PrintRowFn extends DoFn<Result<String, Totals>, String> {
  private static final long serialVersionUID = 1;

  private final String scope;
  private final Columns columns;
  private final TotalsFn fn;
  private transient ResultJson json;

  PrintRowFn(String scope, Columns columns) {
    this.scope = scope;
    this.columns = columns;
    this.fn = new TotalsFn(columns);
  }

  @Setup
  public void setUp() {
    json = new ResultJson(columns);
  }

  @ProcessElement
  public void print(@Element Result<String, Totals> result, OutputReceiver<String> out)
      throws IOException {
    out.output(
        new String(json.printed(ResultRow.of(scope, result, fn), OptionalLong.empty()), UTF_8));
  }
}
