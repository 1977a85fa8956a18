package dev.latecomer.job;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Maps;
import dev.latecomer.config.AwsAddress;
import dev.latecomer.config.Canary;
import dev.latecomer.config.Destinations;
import dev.latecomer.config.JobOption;
import dev.latecomer.config.JobSpec;
import dev.latecomer.config.LiteralSecrets;
import dev.latecomer.config.Mode;
import dev.latecomer.config.OptionReader;
import dev.latecomer.config.Scheme;
import dev.latecomer.config.Settings;
import dev.latecomer.config.SourceSpec;
import dev.latecomer.config.StoredOptions;
import dev.latecomer.config.UnusedOptions;
import dev.latecomer.connector.Survey;
import dev.latecomer.connector.file.InputFiles;
import dev.latecomer.connector.file.TableFolders;
import dev.latecomer.lane.Rewind;
import dev.latecomer.lineage.Lineage;
import dev.latecomer.monitor.MetricsServer;
import dev.latecomer.problem.Problems;
import dev.latecomer.problem.UserError;
import dev.latecomer.problem.Words;
import dev.latecomer.runner.Execution;
import dev.latecomer.runner.RunnerOptions;
import dev.latecomer.runner.RunnerProfile;
import dev.latecomer.runner.WorkerPaths;
import dev.latecomer.storage.Storage;
import dev.latecomer.store.Manifest;
import dev.latecomer.store.Stage;
import dev.latecomer.store.lookup.StoredTables;
import dev.latecomer.store.snapshot.Snapshot;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.io.FileSystems;
import org.apache.beam.sdk.options.PipelineOptions;
import org.jspecify.annotations.Nullable;

/**
 * Everything that {@code run} was asked, checked as far as it can be without looking at the input.
 */
public record RunRequest(
    Settings settings,
    JobSpec job,
    String output,
    boolean overwrite,
    boolean discardsHistory,
    Canary canary,
    MetricsServer.@Nullable Address metricsAddress,
    boolean finishes,
    Duration stopTimeout,
    @Nullable Duration saveEvery,
    @Nullable Duration reconcileEvery,
    PipelineOptions runner) {
  private static final int FEWEST_SHARDS = 16;
  private static final int MOST_SHARDS = 512;
  private static final int KEYS_PER_SHARD = 2000;

  /** Throws one {@link UserError} that lists every mistake. */
  public static RunRequest of(Settings given) {
    Problems problems = new Problems();
    problems.attempt(() -> AwsAddress.in(given)).ifPresent(AwsAddress::use);
    problems.attempt(() -> Lineage.check(given));
    LiteralSecrets.refuse(given, problems);
    Optional<JobSpec> job = JobSpec.read(given, problems);
    PipelineOptions runner =
        RunnerOptions.read(
            RunnerChoice.withRunner(given),
            job.filter(RunRequest::wantsThroughput).isPresent(),
            problems);
    OptionReader options = new OptionReader(given, problems, "");
    options.require(JobOption.OUTPUT, "a folder for the results and the audit");
    boolean overwrite = options.isOn(JobOption.OVERWRITE);
    boolean discardsHistory = options.isOn(JobOption.DISCARD_HISTORY);
    if (discardsHistory && !overwrite) {
      options.problem("--discardHistory needs --overwrite; add that, or remove this");
    }
    Canary canary = Canary.read(options);
    MetricsServer.Address metrics = metricsAddress(options).orElse(null);
    boolean finishes = options.isOn(JobOption.FINISH);
    Duration stopTimeout = options.value(JobOption.STOP_TIMEOUT, Duration.class);
    Duration saveEvery = options.duration(JobOption.SAVE_EVERY).orElse(null);
    Duration reconcileEvery = options.duration(JobOption.RECONCILE_EVERY).orElse(null);
    RunnerProfile.of(runner).configureRun(runner, problems);
    WorkerPaths paths = new WorkerPaths(runner, problems);
    job.ifPresent(paths::checkInputs);
    job.ifPresent(paths::checkSinks);
    paths.checkSecrets(given.forStorage().without(JobOption.LINEAGE_TO));
    options.text(JobOption.OUTPUT).ifPresent(output -> paths.checkPath("--output=", output));
    problems.throwIfAny();
    FileSystems.setDefaultPipelineOptions(runner);
    return new RunRequest(
        given.mapping(JobOption.INPUT, InputFiles::absolute),
        job.orElseThrow(),
        options.text(JobOption.OUTPUT).orElseThrow(),
        overwrite,
        discardsHistory,
        canary,
        metrics,
        finishes,
        stopTimeout,
        job.orElseThrow().mode().commitsAsItGoes() ? saveEvery : null,
        job.orElseThrow().mode().commitsAsItGoes() ? reconcileEvery : null,
        runner);
  }

  /** The same, having asked S3 whether an input there is a table's folder. */
  public RunRequest withTables() {
    Settings found = TableFolders.withTables(settings);
    return found.equals(settings) ? this : of(found);
  }

  /**
   * Nobody waits for the rows of a backlog. But events that are held would fill the heap in long
   * bundles.
   */
  private static boolean wantsThroughput(JobSpec job) {
    return job.preCombines() && job.sources().stream().allMatch(SourceSpec::isAllBacklog);
  }

  public static Optional<MetricsServer.Address> metricsAddress(OptionReader options) {
    return options
        .given(JobOption.METRICS_PORT, Integer.class)
        .map(
            port ->
                new MetricsServer.Address(
                    new InetSocketAddress(
                        options.value(JobOption.METRICS_HOST, String.class), port),
                    options.isOn(JobOption.SHARE_RESULTS)));
  }

  public void warnOfUnusedOptions(Consumer<String> say) {
    UnusedOptions.of(settings, job)
        .forEach(unused -> say.accept("Warning: " + Words.harmless(unused) + "."));
  }

  /** Looks at each source, says what was detected, and decides what the folder will record. */
  public Manifest survey(Consumer<String> say) {
    return survey(source -> Survey.of(source, say), say);
  }

  /** The same, but looking only at files that are on this machine and all there. */
  public Manifest surveyOffline(Consumer<String> say) {
    return survey(
        source ->
            source.stream() != null || Storage.isRemote(source.place())
                ? Survey.offline(source)
                : Survey.of(source, say),
        say);
  }

  private Manifest survey(Function<SourceSpec, Survey> look, Consumer<String> say) {
    Problems problems = new Problems();
    List<Survey> surveys =
        job.sources().stream()
            .flatMap(source -> problems.attempt(() -> look.apply(source)).stream())
            .toList();
    problems.throwIfAny();
    Survey.requireOneCurrency(job, surveys);
    surveys.forEach(survey -> say.accept("Reading " + Words.harmless(survey.detected()) + "."));
    long keys = surveys.stream().mapToLong(Survey::distinctKeys).sum();
    int shards =
        Objects.requireNonNullElse(
            job.shards(),
            (int) Math.max(fewestShards(), Math.min(MOST_SHARDS, keys / KEYS_PER_SHARD)));
    return new Manifest(
        Manifest.FORMAT_VERSION,
        Instant.now(),
        toStore(),
        shards,
        surveys.stream().map(Survey::plan).toList());
  }

  /** Workers have their own working folders, so they get absolute paths. */
  public Pipeline pipeline(Manifest manifest, RunStart start) {
    return JobPipeline.build(
        runner,
        manifest.job(settings).joining(StoredTables.in(root())),
        manifest,
        job.mode() == Mode.INCREMENTAL ? requireNonNull(start.stage()).folder() : root(),
        start);
  }

  /** The start of a job that has read nothing. */
  public RunStart firstStart() {
    return job.mode().resumes()
        ? new RunStart(
            Rewind.NONE, Snapshot.NONE, Stage.next(root(), 1), job.mode() == Mode.INCREMENTAL)
        : RunStart.ONLY_RUN;
  }

  /** Refuses to leave a job to its runner if this process has a part in it. */
  void requireAttached(Execution prepared) {
    if (job.mode() == Mode.INCREMENTAL && prepared.isDetached()) {
      throw new UserError(
          "an incremental run is committed by this process, which must follow it to its end; do not"
              + " detach from it");
    }
    if (saveEvery != null && !prepared.isFollowedToItsEnd()) {
      throw new UserError(
          "--saveEvery is the work of this process, which the job would outlive; start it with"
              + " latecomer run and stay attached, or schedule latecomer stop and run");
    }
    if (job.hasLookups() && !job.mode().ends() && !prepared.isFollowedToItsEnd()) {
      throw new UserError(
          "a stream's lookup tables are watched by this process, which the job would outlive; start"
              + " it with latecomer run and stay attached");
    }
    if (reconcileEvery != null && prepared.isDetached()) {
      throw new UserError(
          "--reconcileEvery is the work of this process, which ends once the job is submitted; do"
              + " not detach from the job, or schedule latecomer reconcile");
    }
  }

  /**
   * The same for the stream's next pipeline. The last has left its checkpoints' paths in the
   * runner's options, and state that the user named is behind the snapshot.
   */
  RunRequest again() {
    Map<String, String> values = new LinkedHashMap<>(settings.values());
    values.remove("savepointPath");
    return of(new Settings(values, settings.sources()));
  }

  String root() {
    return InputFiles.absolute(output);
  }

  Settings toStore() {
    return StoredOptions.toStore(settings, job);
  }

  /**
   * The job as its folder records it, but with this run's runner, sinks and clients, and no canary.
   */
  RunRequest asStored(Settings stored) {
    Set<String> ofSinks =
        Stream.of(JobOption.AWS_ENDPOINT, JobOption.AWS_REGION)
            .map(JobOption::key)
            .collect(Collectors.toSet());
    Map<String, String> values =
        mix(
            stored
                .without(JobOption.FAIL_IF_AUDITED_OVER)
                .without(JobOption.METRICS_PORT)
                .without(JobOption.RECONCILE_EVERY)
                .values(),
            settings.values(),
            name ->
                Scheme.isProperty(name) || Destinations.isOption(name) || ofSinks.contains(name));
    values.putAll(settings.forRunner());
    values.put(JobOption.OUTPUT.key(), output);
    Map<String, Map<String, String>> sources = new LinkedHashMap<>(stored.sources());
    sources.replaceAll(
        (source, earlier) ->
            mix(earlier, settings.sources().getOrDefault(source, Map.of()), Scheme::isProperty));
    return of(new Settings(values, sources));
  }

  private static Map<String, String> mix(
      Map<String, String> stored, Map<String, String> own, Predicate<String> isOwn) {
    Map<String, String> all = new LinkedHashMap<>(Maps.filterKeys(stored, isOwn.negate()::test));
    all.putAll(Maps.filterKeys(own, isOwn::test));
    return all;
  }

  /** Each shard costs a little, and a bounded job in this process will never be rescaled. */
  private int fewestShards() {
    boolean isHere = RunnerProfile.of(runner).runsHere(runner);
    return isHere && !job.mode().resumes()
        ? Math.min(FEWEST_SHARDS, 2 * Runtime.getRuntime().availableProcessors())
        : Math.max(FEWEST_SHARDS, RunnerProfile.of(runner).shardsWanted(runner));
  }
}
