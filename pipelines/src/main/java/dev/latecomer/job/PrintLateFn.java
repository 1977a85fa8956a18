package dev.latecomer.job;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.latecomer.columnar.Selection;
import dev.latecomer.config.JobSpec;
import dev.latecomer.row.Auditor;
import dev.latecomer.row.Json;
import dev.latecomer.window.WindowPolicy;
import org.apache.beam.sdk.transforms.DoFn;

/**
 * Gives each record that is counted late the form in which the commands print it, once for each
 * such window.
 */
final class PrintLateFn extends DoFn<Selection, String> {
  private static final long serialVersionUID = 1L;

  private final WindowPolicy policy;
  private final Auditor auditor;

  PrintLateFn(JobSpec job) {
    this.policy = job.policy();
    this.auditor = new Auditor(job);
  }

  @ProcessElement
  public void print(@Element Selection late, OutputReceiver<String> out) {
    for (int row : late.rows()) {
      late.verdicts().counted(policy, late.block().events().time(row)).stream()
          .limit(policy.isSessions() ? 1 : late.verdicts().late())
          .forEach(
              window ->
                  out.output(
                      new String(Json.bytes(auditor.late(late.block(), row, window)), UTF_8)));
    }
  }
}
