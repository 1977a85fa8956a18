package dev.latecomer.cli;

import dev.latecomer.config.Canary;
import dev.latecomer.config.JobOption;
import dev.latecomer.config.OptionReader;
import dev.latecomer.job.RunRequest;
import dev.latecomer.monitor.MetricsServer;
import dev.latecomer.monitor.Monitor;
import dev.latecomer.problem.Problems;
import dev.latecomer.store.JobFolder;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.Callable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "monitor",
    description =
        "Serve a job's live page, health check and metrics from its folder, for a job that has no"
            + " latecomer run beside it.",
    showDefaultValues = true)
final class MonitorCommand implements Callable<Integer> {
  @CommandLine.ParentCommand private Main main;
  @Mixin private FolderOptions folderOptions;

  @Option(names = "--metricsPort", paramLabel = "PORT", description = "The port to serve on.")
  private String port = "9464";

  @Option(names = "--metricsHost", paramLabel = "HOST", description = "The address to listen on.")
  private String host = "127.0.0.1";

  @Override
  public Integer call() throws IOException {
    JobFolder folder = folderOptions.open();
    Problems problems = new Problems();
    OptionReader options =
        new OptionReader(
            folder
                .manifest()
                .options()
                .with(JobOption.METRICS_PORT, port)
                .with(JobOption.METRICS_HOST, host),
            problems,
            "");
    Optional<InetSocketAddress> address = RunRequest.metricsAddress(options);
    Canary warnOnly = new Canary(Canary.read(options).warnOver(), null);
    problems.throwIfAny();
    try (MetricsServer server = new MetricsServer(address.orElseThrow());
        Monitor monitor =
            new Monitor(
                folder, warnOnly, OptionalLong::empty, () -> {}, false, main.err::println)) {
      monitor.start();
      server.serve(monitor);
      main.err.println("Serving http://" + host + ":" + port + "/metrics until stopped.");
      Thread.currentThread().join();
    } catch (InterruptedException stopped) {
      main.err.println("Stopped.");
    }
    return 0;
  }
}
