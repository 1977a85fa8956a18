package dev.latecomer.runner;

import dev.latecomer.config.Secrets;
import dev.latecomer.problem.UserError;
import dev.latecomer.row.Json;
import dev.latecomer.store.Storage;
import java.io.File;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.beam.runners.flink.FlinkPipelineOptions;
import org.apache.beam.sdk.options.PipelineOptions;
import org.apache.commons.io.FileUtils;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.GlobalConfiguration;
import org.jspecify.annotations.Nullable;

/** Sets a Flink job up to take checkpoints, to resume from its newest, and to be found again. */
final class FlinkSetup {
  private static final long CHECKPOINT_MILLIS = 10_000;

  private static final Map<String, String> STREAM_DEFAULTS =
      Map.of(
          "restart-strategy.type", "exponential-delay",
          "restart-strategy.exponential-delay.attempts-before-reset-backoff", "20",
          "execution.checkpointing.tolerable-failed-checkpoints", "3");

  private final FlinkPipelineOptions options;
  private final @Nullable String givenFolder;
  private final Map<String, String> conf = new LinkedHashMap<>();

  FlinkSetup(PipelineOptions options, Map<String, String> flinkConf) {
    this.options = options.as(FlinkPipelineOptions.class);
    this.givenFolder = this.options.getFlinkConfDir();
    Configuration given =
        givenFolder == null
            ? GlobalConfiguration.loadConfiguration()
            : GlobalConfiguration.loadConfiguration(givenFolder);
    conf.putAll(given.toMap());
    flinkConf.forEach((name, value) -> conf.put(name, Secrets.resolve(value)));
  }

  /**
   * Under {@code flink run}, Flink's own client chooses the cluster and the checkpoint to restore.
   */
  private boolean isUnderFlinkClient() {
    return options.getFlinkMaster().equals("[auto]")
        && !FlinkSetup.class.getClassLoader().equals(ClassLoader.getSystemClassLoader());
  }

  /** The job's REST address, which an embedded cluster needs only for a stream. */
  Optional<FlinkRest> rest(boolean isStream) throws IOException {
    if (isUnderFlinkClient()) {
      return Optional.empty();
    }
    if (options.getFlinkMaster().startsWith("[")) {
      Stream.of("rest.bind-address", "jobmanager.bind-host", "taskmanager.bind-host")
          .forEach(address -> conf.putIfAbsent(address, "127.0.0.1"));
      if (!isStream) {
        return Optional.empty();
      }
      try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
        conf.putIfAbsent("rest.bind-port", Integer.toString(free.getLocalPort()));
      }
      return Optional.of(
          new FlinkRest("127.0.0.1:" + conf.get("rest.bind-port"), options.getJobName()));
    }
    FlinkRest rest = new FlinkRest(options.getFlinkMaster(), options.getJobName());
    try {
      rest.runningId()
          .ifPresent(
              id -> {
                throw new UserError(
                    "this job is still running on "
                        + options.getFlinkMaster()
                        + " as "
                        + id
                        + "; leave it, or stop it with: flink cancel "
                        + id);
              });
    } catch (IOException e) {
      throw new UserError(
          "--flinkMaster="
              + options.getFlinkMaster()
              + " does not answer; give the address of the JobManager's REST port",
          e);
    }
    if (options.getFilesToStage() == null) {
      // The cluster has its own Flink.
      options.setFilesToStage(
          Stream.of(System.getProperty("java.class.path").split(File.pathSeparator))
              .filter(
                  path ->
                      !new File(path).getName().matches("(flink|slf4j)-.*")
                          && new File(path).exists())
              .toList());
    }
    return Optional.of(rest);
  }

  /** Returns whether the job will restore a checkpoint, as far as this process can tell. */
  boolean checkpointIn(String folder, Consumer<String> say) throws IOException {
    STREAM_DEFAULTS.forEach(conf::putIfAbsent);
    String base =
        Objects.requireNonNullElse(options.getStateBackendStoragePath(), folder + "/checkpoints")
            .replaceFirst("^file:(//)?", "");
    Checkpoints checkpoints =
        new Checkpoints(
            (Storage.isRemote(base) ? base : Path.of(base).toAbsolutePath())
                + "/"
                + options.getJobName()
                + "/"
                + Checkpoints.STATE_LAYOUT);
    options.setStateBackend(Objects.requireNonNullElse(options.getStateBackend(), "filesystem"));
    options.setStateBackendStoragePath(Checkpoints.uri(checkpoints.root()));
    options.setCheckpointingInterval(
        options.getCheckpointingInterval() > 0
            ? options.getCheckpointingInterval()
            : CHECKPOINT_MILLIS);
    options.setExternalizedCheckpointsEnabled(true);
    options.setRetainExternalizedCheckpointsOnCancellation(true);
    Optional<String> newest =
        Optional.ofNullable(options.getSavepointPath()).isPresent()
            ? Optional.of(options.getSavepointPath())
            : checkpoints.newest();
    if (newest.isEmpty()) {
      return false;
    }
    if (isUnderFlinkClient()) {
      say.accept(
          "Without -s, flink run reads the open windows' records again. The newest checkpoint is "
              + newest.get());
      return false;
    }
    if (options.getSavepointPath() == null) {
      checkpoints.keepOnly(newest.get());
      options.setSavepointPath(Checkpoints.uri(newest.get()));
    }
    conf.put("execution.state-recovery.path", options.getSavepointPath());
    say.accept("Resuming from " + newest.get() + ".");
    return true;
  }

  /** Beam takes Flink's settings only from a file. Its folder is private. */
  void writeConf() throws IOException {
    Path folder = Files.createTempDirectory("latecomer-flink");
    Files.write(folder.resolve("config.yaml"), Json.bytes(conf));
    options.setFlinkConfDir(folder.toString());
  }

  /** Undoes {@link #writeConf}, so that the options can serve another pipeline. */
  void deleteConf() throws IOException {
    FileUtils.deleteDirectory(new File(options.getFlinkConfDir()));
    options.setFlinkConfDir(givenFolder);
  }
}
