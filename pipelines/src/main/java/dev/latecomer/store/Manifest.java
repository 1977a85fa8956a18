package dev.latecomer.store;

import static java.util.Objects.requireNonNull;

import dev.latecomer.config.Settings;
import java.time.Instant;
import java.util.List;

/**
 * The folder's {@code job.json}: the options as given, and all that was decided from looking at the
 * input, which a resumed job and reconciling must not decide again.
 */
public record Manifest(
    int formatVersion, Instant createdAt, Settings options, int shards, List<SourcePlan> sources) {
  public static final int FORMAT_VERSION = 1;

  public Manifest {
    requireNonNull(options, "options");
    requireNonNull(sources, "sources");
  }
}
