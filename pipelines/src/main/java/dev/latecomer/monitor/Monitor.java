package dev.latecomer.monitor;

import static java.util.Objects.requireNonNull;

import dev.latecomer.config.Canary;
import dev.latecomer.config.SourceSpec;
import dev.latecomer.connector.Input;
import dev.latecomer.html.HtmlPage;
import dev.latecomer.lane.SourceContext;
import dev.latecomer.problem.Words;
import dev.latecomer.row.LaneStatus;
import dev.latecomer.store.JobFolder;
import dev.latecomer.store.Status;
import dev.latecomer.store.progress.FileNotices;
import dev.latecomer.store.progress.Heartbeat;
import dev.latecomer.time.TimeRules;
import java.io.Closeable;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Watches a job through its folder: says how far it has come, warns, and keeps the canary. */
public final class Monitor implements Closeable {
  private static final long PROGRESS_MILLIS = 5000;
  private static final long REPEAT_MILLIS = 60_000;
  private static final long ASK_SOURCES_SECONDS = 5;

  private final Canary canary;
  private final PendingAudit audit = new PendingAudit();
  private final boolean runsHere;
  private final Supplier<OptionalLong> dropped;
  private final Runnable onCanary;
  private final Consumer<String> say;

  private final Map<String, Long> saidAt = new ConcurrentHashMap<>();
  private final ScheduledExecutorService clock = Executors.newScheduledThreadPool(3);
  private final List<ScheduledFuture<?>> tasks = new ArrayList<>();
  private long lastRead = -1;
  private final long startedAt = System.currentTimeMillis();
  private volatile JobFolder folder;
  private volatile RollingShare shares = new RollingShare();
  private volatile int unreadInLogs;
  private volatile LaneBacklogs backlogs = LaneBacklogs.UNKNOWN;
  private volatile @Nullable Check onAddedLanes;
  private volatile boolean canaryFailed;
  private volatile boolean hasFoundLanes;

  /** {@code onCanary} stops the job when a stream's audited share is over the limit for failing. */
  public Monitor(
      JobFolder folder,
      Canary canary,
      Supplier<OptionalLong> dropped,
      Runnable onCanary,
      boolean runsHere,
      Consumer<String> say) {
    this.folder = folder;
    this.canary = canary;
    this.dropped = dropped;
    this.onCanary = onCanary;
    this.say = say;
    this.runsHere = runsHere;
  }

  /** Keeps what the monitor of the same run's last pipeline has counted and said. */
  public void goOnFrom(Monitor last) {
    shares = last.shares;
    saidAt.putAll(last.saidAt);
  }

  public void start() throws IOException {
    saidAt.put("progress", System.currentTimeMillis());
    observeShares(Status.lanesOf(folder.progress()), System.currentTimeMillis());
    schedule(this::watch, 1, 1);
    if (!folder.job().mode().ends()) {
      schedule(this::checkForLoss, 0, 30);
      if (onAddedLanes != null) {
        schedule(this::checkForLanes, 0, ASK_SOURCES_SECONDS);
      }
    }
  }

  private void schedule(Check check, long firstSeconds, long everySeconds) {
    tasks.add(
        clock.scheduleWithFixedDelay(
            () -> guarded(check), firstSeconds, everySeconds, TimeUnit.SECONDS));
  }

  /**
   * Gives it something better to do about added lanes than to warn. It is called once, and set
   * before the start.
   */
  public void whenLanesAreAdded(Check action) {
    onAddedLanes = action;
  }

  /** A source that is away takes seconds to say so, which a scrape must not wait for. */
  void followBacklogs() {
    schedule(() -> backlogs = LaneBacklogs.ask(reopened()), 0, ASK_SOURCES_SECONDS);
  }

  Liveness liveness() throws IOException {
    return Liveness.of(reopened(), runsHere, System.currentTimeMillis());
  }

  String page(Consumer<HtmlPage> chart) throws IOException {
    return new StateView(JobState.read(reopened(), runsHere, backlogs, audit))
        .html(folder.root(), chart);
  }

  /** With the lanes and reconciles that it has by now. */
  JobFolder reopened() throws IOException {
    return JobFolder.open(folder.root());
  }

  public boolean hasCanaryFailed() {
    return canaryFailed;
  }

  String metrics() throws IOException {
    Exposition out = new Exposition();
    out.write(folder.progress(), System.currentTimeMillis());
    out.metric(
        "audited_share",
        "The share of the last five minutes' records that was audited, duplicates aside.");
    out.each("source", shares.recent(), RollingShare.Counts::share);
    out.metric("audited_share_limit", "The job's warnIfAuditedOver.")
        .sample(Objects.requireNonNullElse(canary.warnOver(), 1.0));
    out.metric("unread_inputs", "Lanes, and changed or damaged files, which the job does not read.")
        .sample(unreadInputs());
    for (long count : dropped.get().stream().toArray()) {
      out.metric(
              "dropped_due_to_lateness_total",
              "Beam's own count of dropped elements. It must be 0.")
          .sample(count);
    }
    JobFolder now = reopened();
    out.write(JobState.read(now, runsHere, backlogs, audit));
    audit.write(now, System.currentTimeMillis(), out);
    return out.toString();
  }

  private void watch() throws IOException {
    long now = System.currentTimeMillis();
    // A job that runs elsewhere may have been overwritten.
    JobFolder newest = runsHere ? folder.latest() : reopened();
    if (!newest.manifest().createdAt().equals(folder.manifest().createdAt())) {
      shares = new RollingShare();
    }
    folder = newest;
    Map<String, Status> statuses = newest.progress();
    List<LaneStatus> lanes = Status.lanesOf(statuses);
    observeShares(lanes, now);
    if (isDue(
        "progress",
        folder.job().mode().ends() || lastRead <= 0 ? PROGRESS_MILLIS : REPEAT_MILLIS)) {
      sayProgress(lanes);
    }
    if (isDue("readers", Heartbeat.EVERY_MILLIS)) {
      sayReadersWarnings();
    }
    if (!folder.job().mode().ends()) {
      long since = Math.max(startedAt, now - 2 * LaneStatus.SILENCE_MILLIS);
      statuses.forEach(
          (scope, status) ->
              SilentLane.among(status.lanes(), folder.job(), since)
                  .ifPresent(holder -> warn("holder " + scope, holder)));
      sayNotices(now);
      shares.recent().forEach(this::checkCanary);
    }
  }

  private void sayReadersWarnings() throws IOException {
    if (folder.job().mode().resumes()) {
      JobState.readersWarnings(folder, System.currentTimeMillis())
          .forEach(warning -> warn(warning, warning));
    }
  }

  private void observeShares(List<LaneStatus> lanes, long now) {
    folder.job().sources().forEach(source -> shares.observe(source.name(), lanes, now));
  }

  private void sayProgress(List<LaneStatus> lanes) {
    long read = lanes.stream().mapToLong(LaneStatus::read).sum();
    if (read != lastRead && read > 0) {
      long watermark = lanes.stream().mapToLong(LaneStatus::promise).min().orElseThrow();
      say.accept(
          "  "
              + Words.count(read, "record")
              + " read, "
              + Words.number(lanes.stream().mapToLong(LaneStatus::late).sum())
              + " late, "
              + Words.number(lanes.stream().mapToLong(LaneStatus::audited).sum())
              + " audited"
              + (watermark > TimeRules.START_OF_TIME && watermark < TimeRules.END_OF_TIME
                  ? "; watermark " + Instant.ofEpochMilli(watermark)
                  : ""));
    } else if (lastRead < 0
        && folder.job().sources().stream()
            .anyMatch(source -> source.stream() == null && source.fields().arrival() != null)) {
      say.accept("  Putting the input in arrival order.");
    }
    lastRead = read;
  }

  /** What an earlier run noticed may have been mended, so this run's readers get time to look. */
  private void sayNotices(long now) throws IOException {
    for (SourceSpec source : folder.job().sources()) {
      FileNotices found = FileNotices.read(folder.storage(), source.name());
      if (found.atMillis() >= startedAt || now - startedAt > REPEAT_MILLIS) {
        for (FileNotices.Notice notice : found.notices()) {
          if (notice.isUnread() || !saidAt.containsKey(notice.text())) {
            warn(notice.text(), notice.text());
          }
        }
      }
    }
  }

  private int unreadInputs() throws IOException {
    int count = unreadInLogs;
    for (SourceSpec source : folder.job().sources()) {
      count += FileNotices.read(folder.storage(), source.name()).unread().size();
    }
    return count;
  }

  private void checkCanary(String source, RollingShare.Counts counts) {
    if (counts.read() < RollingShare.ENOUGH_RECORDS || canaryFailed) {
      return;
    }
    String finding =
        "%s of source %s's last %s went to the audit, which is over "
            .formatted(Words.percent(counts.share()), source, Words.count(counts.read(), "record"));
    if (canary.fails(counts.share())) {
      canaryFailed = true;
      say.accept("latecomer: " + finding + "--failIfAuditedOver.");
      onCanary.run();
    } else if (canary.warns(counts.share())) {
      warn("canary " + source, finding + "--warnIfAuditedOver");
    }
  }

  private void checkForLoss() throws IOException {
    long count = dropped.get().orElse(0);
    if (count > 0) {
      String elements = Words.count(count, "element");
      warn(
          "dropped",
          "the runner has dropped " + elements + " behind the router; run latecomer verify");
    }
    List<String> unread = new ArrayList<>();
    for (Input input : followedInputs()) {
      if (onAddedLanes == null || !hasGrown(input)) {
        unread.addAll(input.connector().unread(input));
      }
    }
    unreadInLogs = unread.size();
    unread.forEach(finding -> warn(finding, finding));
  }

  private void checkForLanes() throws IOException {
    if (!hasFoundLanes && followedInputs().stream().anyMatch(Monitor::hasGrown)) {
      say.accept("Lanes have been added, so the job takes a snapshot and goes on with them.");
      requireNonNull(onAddedLanes).run();
      hasFoundLanes = true;
    }
  }

  private List<Input> followedInputs() throws IOException {
    return SourceContext.allOf(reopened()).stream()
        .filter(source -> !source.source().isBounded())
        .map(SourceContext::input)
        .toList();
  }

  private static boolean hasGrown(Input input) {
    return !input.connector().withAddedLanes(input).equals(input.plan());
  }

  private void warn(String subject, String message) {
    if (isDue(subject, REPEAT_MILLIS)) {
      say.accept("Warning: " + Words.harmless(message) + ".");
    }
  }

  private boolean isDue(String subject, long everyMillis) {
    long now = System.currentTimeMillis();
    boolean isDue = now - saidAt.getOrDefault(subject, 0L) >= everyMillis;
    if (isDue) {
      saidAt.put(subject, now);
    }
    return isDue;
  }

  /** Something that it does at a time of its own choosing. */
  public interface Check {
    void run() throws IOException;
  }

  /** An exception would end the schedule, and the monitor would fall silent. */
  private void guarded(Check check) {
    try {
      check.run();
    } catch (IOException | RuntimeException e) {
      warn("check", Objects.requireNonNullElse(e.getMessage(), e.toString()));
    }
  }

  @Override
  public void close() {
    tasks.forEach(task -> task.cancel(false));
    clock.shutdown();
    guarded(this::sayReadersWarnings);
  }
}
