package dev.latecomer.job;

import dev.latecomer.problem.Words;
import dev.latecomer.row.LaneStatus;
import dev.latecomer.store.JobFolder;
import dev.latecomer.time.TimeRules;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/** Says every few seconds how far a run has come. */
public final class Progress implements AutoCloseable {
  private static final long EVERY_SECONDS = 5;

  private final JobFolder folder;
  private final Consumer<String> say;
  private final ScheduledExecutorService clock = Executors.newSingleThreadScheduledExecutor();
  private final ScheduledFuture<?> ticks;
  private long lastRead = -1;

  public Progress(JobFolder folder, Consumer<String> say) {
    this.folder = folder;
    this.say = say;
    this.ticks =
        clock.scheduleWithFixedDelay(this::tick, EVERY_SECONDS, EVERY_SECONDS, TimeUnit.SECONDS);
  }

  private void tick() {
    try {
      List<LaneStatus> lanes = folder.lanes();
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
              .anyMatch(source -> source.fields().arrival() != null)) {
        say.accept("  Putting the input in arrival order.");
      }
      lastRead = read;
    } catch (IOException e) {
      say.accept("Warning: the job's status cannot be read: " + Words.cause(e));
    }
  }

  @Override
  public void close() {
    ticks.cancel(false);
    clock.shutdown();
  }
}
