package dev.latecomer.timer;

import dev.latecomer.time.TimeRules;
import java.io.Serializable;

/**
 * The watermark at which a job stops with windows still open. Its sources then send the end of
 * time, so that every runner gives up its state as final rows, and the job keeps those of the open
 * windows to start from next time.
 */
@FunctionalInterface
public interface Cut extends Serializable {
  /** That of a job which goes on to the end of its input. */
  Cut NONE = () -> TimeRules.END_OF_TIME;

  /** The end of time until the cut is made, which must be known here before any source moves on. */
  long watermark();
}
