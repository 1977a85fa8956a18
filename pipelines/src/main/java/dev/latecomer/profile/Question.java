package dev.latecomer.profile;

import dev.latecomer.config.DelayRule;
import dev.latecomer.config.Destinations;
import dev.latecomer.config.InputScheme;
import dev.latecomer.config.JobOption;
import dev.latecomer.config.JobSpec;
import dev.latecomer.config.Settings;
import dev.latecomer.problem.UserError;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a profile is asked, with the job that its options describe.
 *
 * @param given the options as the user gave them
 * @param filled the same, with stand-ins for what only {@code run} needs
 * @param tuned the job with the given delays and lateness, if a delay is a percentile
 * @param by a field to break the figures down by; it is read as a part of the key
 */
public record Question(
    Settings given,
    Settings filled,
    JobSpec job,
    @Nullable JobSpec tuned,
    List<Setting> settings,
    boolean isOwnGrid,
    @Nullable String by,
    Use use,
    double target) {
  private static final int MOST_SETTINGS = 1000;

  public static Question of(
      Settings given,
      List<Duration> delays,
      List<Duration> latenesses,
      @Nullable String by,
      Use use,
      double target) {
    Settings filled =
        given.with(JobOption.WATERMARK_DELAY, "0").with(JobOption.ALLOWED_LATENESS, "0");
    if (given.get(JobOption.WINDOW).isEmpty() && given.get(JobOption.SESSION_GAP).isEmpty()) {
      if (given.get(JobOption.WINDOW_OFFSET).isPresent()) {
        throw new UserError("--windowOffset needs --window");
      }
      boolean needsIds =
          given.bySource().values().stream()
              .anyMatch(own -> own.get(JobOption.CHANGE_EVENTS).isPresent());
      filled =
          (needsIds ? filled : filled.without(JobOption.ID_FIELD))
              .with(JobOption.SESSION_GAP, "1ms")
              .without(JobOption.VERSION_FIELD)
              .without(JobOption.ID_WITHIN)
              .without(JobOption.SHARD_BY);
    }
    if (by != null) {
      filled = filled.with(JobOption.KEY_FIELD, by).mapping(JobOption.KEY_FIELD, own -> by);
    }
    filled =
        Destinations.removedFrom(filled).without(JobOption.INCREMENTAL).without(JobOption.FINISH);
    // A topic is read up to where it ends now.
    filled =
        filled.mappingSources(
            own ->
                own.get(JobOption.INPUT).filter(InputScheme::isLog).isPresent()
                    ? Map.of(JobOption.STOP_AT.key(), own.get(JobOption.STOP_AT).orElse("latest"))
                    : Map.of(JobOption.WATCH.key(), "false"));
    List<Setting> settings = Setting.grid(delays, latenesses);
    if (settings.size() > MOST_SETTINGS) {
      throw new UserError(
          "--tryDelays and --tryLateness make "
              + settings.size()
              + " pairs, and the limit is "
              + MOST_SETTINGS);
    }
    Settings tuned = filled;
    for (JobOption option : List.of(JobOption.WATERMARK_DELAY, JobOption.ALLOWED_LATENESS)) {
      tuned = tuned.with(option, given.get(option).orElse("0"));
    }
    return new Question(
        given,
        filled,
        JobSpec.parse(filled),
        isTuned(given) ? JobSpec.parse(tuned) : null,
        settings,
        delays.isEmpty() && latenesses.isEmpty(),
        by,
        use,
        target);
  }

  public static boolean isTuned(Settings given) {
    return given.bySource().values().stream()
        .anyMatch(
            source -> source.get(JobOption.WATERMARK_DELAY).filter(DelayRule::isNamed).isPresent());
  }
}
