package dev.latecomer.config;

import dev.latecomer.expression.ComputedFields;
import dev.latecomer.lookup.Tables;
import dev.latecomer.measure.Measure;
import dev.latecomer.problem.Problems;
import dev.latecomer.problem.Words;
import dev.latecomer.time.TimeRules;
import dev.latecomer.window.WindowPolicy;
import java.io.Serializable;
import java.time.Duration;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.beam.sdk.transforms.windowing.IntervalWindow;
import org.apache.beam.sdk.transforms.windowing.SlidingWindows;
import org.jspecify.annotations.Nullable;

/**
 * The plan of a job: what it computes and how, checked. Its sources are in name order, which ranks
 * their lanes.
 */
public record JobSpec(
    List<SourceSpec> sources,
    Columns columns,
    WindowPolicy policy,
    Mode mode,
    Counting counting,
    boolean perSource,
    @Nullable Integer shards,
    boolean isShardedById,
    @Nullable Duration idWithin,
    Sinks sinks,
    List<LookupSpec> lookups,
    @Nullable Earlier earlier)
    implements Serializable {
  /** The value of {@code idWithin} with which an id belongs to one key and window. */
  public static final String WITHIN_WINDOW = "window";

  /** Any two times are closer than this. */
  private static final Duration ANYWHERE =
      Duration.ofMillis(TimeRules.END_OF_TIME - TimeRules.START_OF_TIME);

  /** The job as it was until its last {@link SettingsChange}. */
  public record Earlier(JobSpec job, Map<String, Long> watermarks, Map<String, List<Long>> read)
      implements Serializable {
    long watermark(String scope) {
      return watermarks.getOrDefault(scope, TimeRules.START_OF_TIME);
    }
  }

  public static JobSpec parse(Settings settings) {
    Problems problems = new Problems();
    Optional<JobSpec> spec = read(settings, problems);
    problems.throwIfAny();
    return spec.orElseThrow();
  }

  /** Notes every mistake. The result is of use only if there was none. */
  public static Optional<JobSpec> read(Settings settings, Problems problems) {
    OptionReader options = new OptionReader(settings, problems, "");
    List<Measure> aggregates = Measures.read(settings, options);
    for (var source : settings.sources().entrySet()) {
      source.getValue().keySet().forEach(key -> checkSourceOption(source.getKey(), key, problems));
    }
    ZoneId zone = FormatSpec.zone(options);
    List<SourceSpec> sources = new ArrayList<>();
    for (var source : new TreeMap<>(settings.bySource()).entrySet()) {
      String place = settings.sources().isEmpty() ? "" : "source " + source.getKey() + ": ";
      OptionReader own = new OptionReader(source.getValue(), problems, place);
      sources.add(SourceSpec.read(source.getKey(), own, aggregates, zone));
    }
    List<String> keyFields =
        options.has(JobOption.KEY_FIELD)
            ? options.names(JobOption.KEY_FIELD)
            : sources.get(0).fields().keyNames();
    for (SourceSpec source : sources) {
      if (source.fields().keys().size() != keyFields.size()) {
        problems.add(
            "source %s: keyField must name %s, to match %s"
                .formatted(source.name(), Words.count(keyFields.size(), "field"), keyFields));
      }
    }
    boolean keepsIds = sources.stream().anyMatch(source -> !source.fields().ids().isEmpty());
    Mode mode = Mode.of(sources);
    if (options.text(JobOption.ALLOWED_LATENESS).equals(Optional.of("forever")) && !mode.ends()) {
      problems.add(
          "--allowedLateness=forever needs an input that ends, or no window would ever be final;"
              + " give a duration, --stopAt or --incremental");
    }
    if (options.isOn(JobOption.FINISH) && !options.isOn(JobOption.INCREMENTAL)) {
      problems.add("--finish ends a job that is run with --incremental; add that, or remove it");
    }
    Object span =
        options
            .given(JobOption.ID_WITHIN, Object.class)
            .orElse(hasVersions(sources) ? ANYWHERE : WITHIN_WINDOW);
    List<LookupSpec> lookups = LookupSpec.readAll(settings, sources, zone, problems);
    boolean isJoined = !lookups.isEmpty();
    Duration idWithin = span instanceof Duration given ? given : null;
    // An amendment takes its origin's place in all its windows, and may have another key.
    boolean needsSpan =
        isJoined
            && idWithin == null
            && (!keepsIds
                || options.has(JobOption.SLIDE)
                || sources.stream().anyMatch(source -> source.fields().hasLookedUpKey()));
    if (needsSpan && keepsIds && options.has(JobOption.ID_WITHIN)) {
      problems.add(
          "--idWithin=window cannot go with lookups where they give the key or where windows slide;"
              + " remove it, or give a duration");
    }
    checkIds(sources, options.has(JobOption.ID_WITHIN), problems);
    Columns columns = new Columns(keyFields, aggregates, keepsIds);
    Optional<WindowPolicy> windows = WindowOptions.read(options, zone);
    Sinks sinks =
        Sinks.read(options, NamedRollUp.readAll(settings, columns, windows, zone, problems));
    boolean perSource = options.isOn(JobOption.PER_SOURCE);
    Integer shards = options.given(JobOption.SHARDS, Integer.class).orElse(null);
    boolean isShardedById = isShardedById(options, keepsIds, problems);
    // An id of a session reaches across the windows that its records have on their own.
    boolean isHeld =
        idWithin != null
            || isShardedById
            || options.has(JobOption.SESSION_GAP)
            || hasVersions(sources);
    Counting counting =
        isJoined || (keepsIds && isHeld)
            ? Counting.LATEST_VERSION
            : keepsIds ? Counting.FIRST_COPY : Counting.EVERY_RECORD;
    return windows.map(
        policy ->
            new JobSpec(
                List.copyOf(sources),
                columns,
                policy,
                mode,
                counting,
                perSource,
                shards,
                isShardedById,
                !needsSpan ? idWithin : keepsIds ? lengthOfWindow(policy) : Duration.ZERO,
                sinks,
                lookups,
                null));
  }

  private static boolean isShardedById(OptionReader options, boolean keepsIds, Problems problems) {
    boolean isById = options.is(JobOption.SHARD_BY, "id");
    if (isById && !keepsIds) {
      problems.add("--shardBy=id needs --idField, the field that names each event");
    } else if (options.given(JobOption.SHARD_BY, String.class).equals(Optional.of("key"))
        && options.given(JobOption.ID_WITHIN, Object.class).orElse(null) instanceof Duration) {
      problems.add(
          "--shardBy=key cannot go with --idWithin, whose ids reach across keys; remove it");
    }
    return isById;
  }

  private static void checkIds(List<SourceSpec> sources, boolean hasSpan, Problems problems) {
    List<FieldSpec> withIds =
        sources.stream().map(SourceSpec::fields).filter(fields -> !fields.ids().isEmpty()).toList();
    if (hasSpan && withIds.isEmpty()) {
      problems.add("--idWithin needs --idField, the field that names each event");
    }
    if (withIds.stream().map(fields -> fields.version() == null).distinct().count() > 1) {
      problems.add(
          "some sources with an idField have a versionField and some do not, so their records could"
              + " not be ranked; give each one, if only as a computed 0");
    }
  }

  private static Duration lengthOfWindow(WindowPolicy policy) {
    IntervalWindow window = policy.newAssigner().windowsOf("", 0).get(0);
    return Duration.ofMillis(window.end().getMillis() - window.start().getMillis());
  }

  private static void checkSourceOption(String source, String key, Problems problems) {
    List<String> allowed =
        Stream.of(JobOption.values())
            .filter(option -> option.scope() == JobOption.Scope.SOURCE)
            .map(JobOption::key)
            .toList();
    if (!allowed.contains(key)
        && !Scheme.isProperty(key)
        && !key.startsWith(ComputedFields.PREFIX)) {
      String fix =
          JobOption.named(key).isPresent() || key.startsWith(NamedRollUp.PREFIX)
              ? "; it is the whole job's, so move it out of sources"
              : Words.nearest(key, allowed).map(near -> "; did you mean " + near + "?").orElse("");
      problems.add(
          "source " + source + ": " + Words.quote(key) + " is not an option of a source" + fix);
    }
  }

  /** The parts of the job that each have their own results and watermark. The whole job's is "". */
  public List<String> scopes() {
    return sources.stream().map(source -> scopeOf(source.name())).distinct().toList();
  }

  public String scopeOf(String source) {
    return perSource ? source : "";
  }

  public SourceSpec source(String name) {
    return sources.get(indexOf(name));
  }

  public int indexOf(String source) {
    return sources.stream().map(SourceSpec::name).toList().indexOf(source);
  }

  public boolean hasVersions() {
    return hasVersions(sources);
  }

  private static boolean hasVersions(List<SourceSpec> sources) {
    return sources.stream().anyMatch(source -> source.fields().version() != null);
  }

  /**
   * How far apart in time two records of an id can be and tell of one event, or null if an id
   * belongs to one window. Without {@link #idWithin} they must also have one key. A change of
   * lateness leaves it as it was, or what has been counted would be grouped anew.
   */
  public @Nullable Duration idReach() {
    if (idWithin != null || !policy.isSessions() || !columns.keepsIds()) {
      return idWithin;
    }
    return earlier == null ? Duration.ofMillis(policy.idReach()) : earlier.job().idReach();
  }

  public @Nullable Long idReachMillis() {
    Duration reach = idReach();
    return reach == null ? null : reach.toMillis();
  }

  /**
   * Whether an id is one record wherever it is. It is retired once its windows are final, and any
   * later record of it waits for a reconcile.
   */
  public boolean retiresIds() {
    return ANYWHERE.equals(idWithin);
  }

  /** How far past a record's time the job holds it for its id, or null as for {@link #idReach}. */
  public @Nullable Duration idsHeldFor() {
    return retiresIds() ? Duration.ZERO : idReach();
  }

  /** The same job, having come to these settings through some changes, oldest first. */
  public JobSpec after(List<SettingsChange> changes) {
    if (changes.isEmpty()) {
      return this;
    }
    SettingsChange last = changes.get(changes.size() - 1);
    JobSpec before =
        parse(last.before())
            .withSessions(last.sessionsTookGap())
            .after(changes.subList(0, changes.size() - 1));
    return with(sources, policy, new Earlier(before, last.watermarks(), last.read()));
  }

  /**
   * The same job, with {@linkplain WindowPolicy#withStrictSessions strict sessions} unless they
   * take the gap.
   */
  public JobSpec withSessions(boolean takeGap) {
    return takeGap ? this : with(sources, policy.withStrictSessions(), earlier);
  }

  /**
   * Whether events are added up before the shuffle. With lookups that takes a plain run, in which
   * the tables are fixed, and one window for each event.
   */
  public boolean preCombines() {
    return counting == Counting.EVERY_RECORD
        || (mode == Mode.BATCH
            && !columns.keepsIds()
            && !policy.isSessions()
            && !(policy.windowFn() instanceof SlidingWindows));
  }

  public boolean hasLookups() {
    return !lookups.isEmpty();
  }

  /** The same job, whose events are joined with these tables as they are read. */
  public JobSpec joining(Tables tables) {
    return hasLookups()
        ? with(sources.stream().map(source -> source.joining(tables)).toList(), policy, earlier)
        : this;
  }

  private JobSpec with(List<SourceSpec> inputs, WindowPolicy windows, @Nullable Earlier before) {
    return new JobSpec(
        inputs,
        columns,
        windows,
        mode,
        counting,
        perSource,
        shards,
        isShardedById,
        idWithin,
        sinks,
        lookups,
        before);
  }

  /** The job with the settings that judged a lane's record. */
  public JobSpec inForceAt(String source, int lane, long sequence) {
    List<Long> read = earlier == null ? List.of() : earlier.read().getOrDefault(source, List.of());
    return earlier != null && lane < read.size() && sequence < read.get(lane)
        ? earlier.job().inForceAt(source, lane, sequence)
        : this;
  }

  /** The windows that end by this time were final before the settings last changed. */
  public long finalThrough(String scope) {
    return earlier == null
        ? TimeRules.START_OF_TIME
        : Math.max(
            earlier.job().finalThrough(scope),
            TimeRules.plus(
                earlier.watermark(scope), -earlier.job().policy().finalAfter().getMillis()));
  }

  /**
   * The watermark at which a window is final. One that was open at a change is so only after it.
   */
  public long finalAt(String scope, long windowEnd) {
    long expiry = TimeRules.expiry(windowEnd, policy.finalAfter().getMillis());
    if (earlier == null) {
      return expiry;
    }
    return windowEnd <= finalThrough(scope)
        ? earlier.job().finalAt(scope, windowEnd)
        : Math.max(expiry, TimeRules.plus(earlier.watermark(scope), 1));
  }

  /** Whether its provisional rows are merged too, and so must keep their accumulators. */
  public boolean hasRollUps() {
    return !sinks.rollUps().isEmpty();
  }

  public boolean hasSinks() {
    return !sinks.all().isEmpty();
  }
}
