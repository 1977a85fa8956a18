package dev.latecomer.config;

import dev.latecomer.expression.ComputedFields;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Finds the options that a job was given and that can have no effect on it. */
public final class UnusedOptions {
  private static final String STREAM = "a stream that runs until it is stopped";

  private final Settings settings;
  private final JobSpec job;
  private final List<String> warnings = new ArrayList<>();

  private UnusedOptions(Settings settings, JobSpec job) {
    this.settings = settings;
    this.job = job;
  }

  /** A warning for each. A script that gives one goes on working, so it is not refused. */
  public static List<String> of(Settings settings, JobSpec job) {
    UnusedOptions unused = new UnusedOptions(settings, job);
    unused.checkOptions();
    unused.checkFields();
    unused.checkProperties();
    return unused.warnings;
  }

  private void checkOptions() {
    Predicate<SourceSpec> isFiles = SourceSpec::isFiles;
    Predicate<SourceSpec> grows = source -> source.stream() != null;
    Predicate<SourceSpec> isTuned = source -> source.delayRule() != null;
    Predicate<SourceSpec> hasNumbers = source -> !source.fields().numeric().isEmpty();
    check(JobOption.IDLE_TIMEOUT, grows, "a topic, --watch or --incremental");
    check(JobOption.REPEATED_FILES, isFiles, "an input of files");
    check(
        JobOption.CHANGED_FILES,
        grows.and(isFiles),
        job.sources().stream().allMatch(source -> source.table() == null)
            ? "--watch or --incremental"
            : "a growing input of files");
    check(JobOption.INPUT_FORMAT, source -> source.table() == null, "an input that is no table");
    check(JobOption.MIN_WATERMARK_DELAY, isTuned, "a percentile as --watermarkDelay");
    check(JobOption.MAX_WATERMARK_DELAY, isTuned, "a percentile as --watermarkDelay");
    check(JobOption.FILES_AS, source -> source.log().isEmpty(), "an input of files");
    check(JobOption.ARRIVAL_FORMAT, source -> source.fields().arrival() != null, "--arrivalField");
    check(JobOption.DECIMAL_MARK, hasNumbers, "an aggregate of a field");
    check(JobOption.CURRENCY, hasNumbers, "an aggregate of a field");
    Predicate<SourceSpec> isStream = any -> job.mode().commitsAsItGoes();
    check(JobOption.STOP_TIMEOUT, isStream, STREAM);
    check(JobOption.SAVE_EVERY, isStream, STREAM);
    check(JobOption.RECONCILE_EVERY, isStream, "a stream; run latecomer reconcile after this run");
    if (job.mode() == Mode.INCREMENTAL && settings.get(JobOption.LATE_EVERY).isPresent()) {
      warnings.add(
          "--lateEvery has no effect with --incremental, which corrects a row once in a run");
    }
    for (JobOption option : List.of(JobOption.METRICS_HOST, JobOption.SHARE_RESULTS)) {
      check(option, any -> settings.get(JobOption.METRICS_PORT).isPresent(), "--metricsPort");
    }
  }

  private void check(JobOption option, Predicate<SourceSpec> isUsedBy, String need) {
    if (settings.get(option).isPresent() && job.sources().stream().noneMatch(isUsedBy)) {
      warn(option.flag(), need);
    }
    for (var own : settings.sources().entrySet()) {
      if (own.getValue().containsKey(option.key()) && !isUsedBy.test(job.source(own.getKey()))) {
        warn(option.key() + " of source " + own.getKey(), need);
      }
    }
  }

  private void checkFields() {
    List<FieldSpec> all = job.sources().stream().map(SourceSpec::fields).toList();
    for (String name : all.stream().flatMap(one -> one.unused().stream()).distinct().toList()) {
      if (all.stream()
          .allMatch(one -> !one.computed().contains(name) || one.unused().contains(name))) {
        warn("--" + ComputedFields.PREFIX + name, "an option or an expression that uses " + name);
      }
    }
    settings.bySource().values().stream()
        .flatMap(source -> source.get(JobOption.OPTIONAL_FIELDS).stream())
        .flatMap(names -> Stream.of(names.split(",", -1)))
        .map(String::strip)
        .distinct()
        .filter(name -> all.stream().noneMatch(one -> one.all().contains(name)))
        .forEach(
            name ->
                warn(
                    name + " in --optionalFields",
                    "an option that uses the input's field " + name));
  }

  private void checkProperties() {
    List<String> urls =
        new ArrayList<>(
            Stream.concat(job.sources().stream(), job.lookups().stream().map(LookupSpec::table))
                .map(SourceSpec::input)
                .filter(url -> InputScheme.folderOfTable(url).isEmpty())
                .toList());
    job.sinks().all().forEach(sink -> urls.add(sink.url()));
    for (String option : new TreeSet<>(settings.values().keySet())) {
      List<Scheme> readers = Scheme.readersOf(option);
      boolean isRead =
          readers.stream()
              .anyMatch(one -> urls.stream().anyMatch(url -> url.startsWith(one.prefix())));
      if (!readers.isEmpty() && !isRead) {
        Optional<String> noun = readers.stream().flatMap(one -> one.noun().stream()).findFirst();
        warn("--" + option, noun.orElse(readers.get(0).example()));
      }
    }
  }

  private void warn(String option, String need) {
    warnings.add(option + " has no effect without " + need);
  }
}
