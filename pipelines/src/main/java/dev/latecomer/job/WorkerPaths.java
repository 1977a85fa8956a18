package dev.latecomer.job;

import dev.latecomer.config.Destination;
import dev.latecomer.config.JobSpec;
import dev.latecomer.config.Settings;
import dev.latecomer.config.SourceSpec;
import dev.latecomer.config.Topic;
import dev.latecomer.problem.Problems;
import dev.latecomer.problem.Words;
import dev.latecomer.store.storage.Storage;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.beam.sdk.options.PipelineOptions;

/** Refuses places that only this machine can see, when the work is done on Dataflow's machines. */
public final class WorkerPaths {
  private static final Pattern LOOPBACK =
      Pattern.compile("(?i)(//|,)(localhost|127(\\.\\d+){3}|\\[::1])[:/]");

  private final boolean isOnDataflow;
  private final Problems problems;

  public WorkerPaths(PipelineOptions runner, Problems problems) {
    this.isOnDataflow = runner.getRunner().getSimpleName().equals("DataflowRunner");
    this.problems = problems;
  }

  /** {@code label} is what comes before the path in a message. */
  public void checkPath(String label, String path) {
    if (Topic.isUrl(path)) {
      checkAddress(label, path);
    } else if (!Storage.isRemote(path) || path.startsWith("file:")) {
      refuse(label + path, "put it in a bucket, as gs://BUCKET/PATH");
    }
  }

  public void checkInputs(JobSpec job) {
    for (SourceSpec source : job.sources()) {
      checkPath(
          source.name().equals(Settings.MAIN_SOURCE)
              ? "--input="
              : "source " + source.name() + ": input ",
          source.input());
    }
  }

  public void checkSinks(JobSpec job) {
    Stream.concat(job.resultsTo().stream(), job.auditTo().stream())
        // With a socket factory, as for Cloud SQL, the driver does not use the host.
        .filter(
            sink ->
                !(sink instanceof Destination.Postgres table
                    && table.url().contains("socketFactory=")))
        .forEach(sink -> checkAddress("", sink.toString()));
  }

  private void checkAddress(String label, String address) {
    if (LOOPBACK.matcher(address).find()) {
      refuse(label + address, "give an address that they can reach");
    }
  }

  private void refuse(String place, String fix) {
    if (isOnDataflow) {
      problems.add(
          Words.harmless(place)
              + " is on this machine, which Dataflow's workers cannot see; "
              + fix
              + ", or use another runner");
    }
  }
}
