package dev.latecomer.job;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.latecomer.combine.ResultBlock;
import dev.latecomer.config.JobSpec;
import dev.latecomer.row.ResultRow;
import dev.latecomer.row.ResultWriter;
import java.io.IOException;
import java.util.OptionalLong;
import org.apache.beam.sdk.transforms.DoFn;

/** Gives each result the form in which the commands print it. */
final class PrintRowFn extends DoFn<ResultBlock, String> {
  private static final long serialVersionUID = 1;

  private final String scope;
  private final JobSpec job;
  private transient ResultWriter json;

  PrintRowFn(String scope, JobSpec job) {
    this.scope = scope;
    this.job = job;
  }

  @Setup
  public void setUp() {
    json = new ResultWriter(job.columns());
  }

  @ProcessElement
  public void print(@Element ResultBlock rows, OutputReceiver<String> out) throws IOException {
    for (int row = 0; row < rows.size(); row++) {
      out.output(
          new String(
              json.printed(ResultRow.of(scope, rows, row, job), OptionalLong.empty()), UTF_8));
    }
  }
}
