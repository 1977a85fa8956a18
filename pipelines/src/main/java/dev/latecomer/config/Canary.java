package dev.latecomer.config;

import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The shares of audited records at which a run warns and fails. Null is off. */
public record Canary(@Nullable Double warnOver, @Nullable Double failOver) {

  public static Canary read(OptionReader options) {
    return new Canary(
        limit(options, JobOption.WARN_IF_AUDITED_OVER, 0.01),
        limit(options, JobOption.FAIL_IF_AUDITED_OVER, null));
  }

  public boolean warns(double share) {
    return warnOver != null && share > warnOver;
  }

  public boolean fails(double share) {
    return failOver != null && share > failOver;
  }

  private static @Nullable Double limit(
      OptionReader options, JobOption option, @Nullable Double byDefault) {
    return options.text(option).equals(Optional.of("off"))
        ? null
        : options.parsed(option, OptionReader::share).orElse(byDefault);
  }
}
