package dev.latecomer.cli;

import dev.latecomer.config.Canary;
import dev.latecomer.config.JobOption;
import dev.latecomer.config.OptionReader;
import dev.latecomer.config.Settings;
import dev.latecomer.job.RunRequest;
import dev.latecomer.monitor.MetricsServer;
import dev.latecomer.monitor.Monitor;
import dev.latecomer.problem.Problems;
import dev.latecomer.store.JobFolder;
import java.io.IOException;
import java.util.Optional;
import java.util.OptionalLong;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "monitor",
    description =
        "Serve a job's live page, health check, metrics and results from its folder, for a job that"
            + " has no latecomer run beside it.",
    showDefaultValues = true)
final class MonitorCommand extends FolderCommand {

  @Option(names = "--metricsPort", paramLabel = "PORT", description = "The port to serve on.")
  private String port = "9464";

  @Option(names = "--metricsHost", paramLabel = "HOST", description = "The address to listen on.")
  private String host = "127.0.0.1";

  @Option(
      names = "--shareResults",
      description = "Let other machines read /results, with no password.")
  private boolean shareResults;

  @Override
  boolean readsAnyFolder() {
    return true;
  }

  @Override
  public Integer call() throws IOException {
    JobFolder folder = open();
    Problems problems = new Problems();
    Settings stored = folder.manifest().options();
    Settings given =
        stored
            .with(JobOption.METRICS_PORT, port)
            .with(JobOption.METRICS_HOST, host)
            .with(JobOption.SHARE_RESULTS, String.valueOf(shareResults));
    OptionReader options = new OptionReader(given, problems, "");
    Optional<MetricsServer.Address> address = RunRequest.metricsAddress(options);
    Canary warnOnly = new Canary(Canary.read(options).warnOver(), null);
    problems.throwIfAny();
    try (MetricsServer server = new MetricsServer(address.orElseThrow(), new ResultsPages());
        Monitor monitor =
            new Monitor(folder, warnOnly, OptionalLong::empty, () -> {}, false, this::say)) {
      monitor.start();
      server.serve(monitor);
      say("Serving http://" + host + ":" + port + "/metrics until stopped.");
      Thread.currentThread().join();
    } catch (InterruptedException stopped) {
      say("Stopped.");
    }
    return 0;
  }
}
