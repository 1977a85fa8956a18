package dev.latecomer.timer;

import java.util.stream.Stream;
import org.apache.beam.sdk.options.ExperimentalOptions;
import org.apache.beam.sdk.options.PipelineOptions;

/**
 * What the library may count on of a runner. It is the one place in it that knows them by name.
 *
 * <p>The steps also allow for these, each where it matters. Without {@code FIRE_ALWAYS} a window
 * may get no last pane, and with it that pane always says {@code LATE}. A change made in {@code
 * extractOutput} survives on the heap and is lost on RocksDB. Flink restarts its watermark at minus
 * infinity after a restore, and at the end of the input it may clear state before a clean-up timer
 * fires.
 *
 * <p>Between steps an element holds the watermark only at its own timestamp, so events travel at
 * their stamps and sessions at their starts. At the end of the input, a timer that Direct sets
 * again within a bundle can drop the holds of other keys, so there a step finishes at its first
 * timer.
 */
public final class Runners {
  private static final String FLINK_OPTIONS = "org.apache.beam.runners.flink.FlinkPipelineOptions";

  private Runners() {}

  /**
   * Returns whether the watermark waits for what a step gives out as a bundle ends. At a checkpoint
   * Flink lets it overtake that, unless an option is set, and so this sets it.
   */
  public static boolean waitsForBundles(PipelineOptions options) {
    String runner = options.getRunner().getSimpleName();
    setOnFlink(options, "setFinishBundleBeforeCheckpointing", boolean.class, true);
    return Stream.of("Flink", "Direct", "Dataflow").anyMatch(runner::contains);
  }

  /**
   * With checkpoints on, a Flink task that has nothing to read would hold the watermark for ever.
   */
  public static void endReadersWithNoLane(PipelineOptions options) {
    setOnFlink(options, "setShutdownSourcesAfterIdleMs", Long.class, 0L);
  }

  /** Whether a step is run through Beam's portability layer, which hides the watermark from it. */
  public static boolean isPortable(PipelineOptions options) {
    String runner = options.getRunner().getSimpleName();
    return (runner.contains("Dataflow")
            && !ExperimentalOptions.hasExperiment(options, "disable_runner_v2"))
        || Stream.of("Portable", "Prism").anyMatch(runner::contains)
        || isInExpansionService(options)
        || ExperimentalOptions.hasExperiment(options, "beam_fn_api");
  }

  /** Whether the pipeline is built for another language to run. */
  public static boolean isInExpansionService(PipelineOptions options) {
    return options.getRunner().getSimpleName().equals("NotRunnableRunner");
  }

  public static boolean isFlink(PipelineOptions options) {
    return options.getRunner().getSimpleName().contains("Flink");
  }

  /** Whether its workers never share a disk with the process that builds the pipeline. */
  public static boolean isRemote(PipelineOptions options) {
    return options.getRunner().getSimpleName().contains("Dataflow");
  }

  private static void setOnFlink(
      PipelineOptions options, String setter, Class<?> type, Object value) {
    if (!isFlink(options)) {
      return;
    }
    try {
      var flink =
          Class.forName(FLINK_OPTIONS, true, options.getRunner().getClassLoader())
              .asSubclass(PipelineOptions.class);
      flink.getMethod(setter, type).invoke(options.as(flink), value);
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException("This Flink runner has no " + setter + "; use Beam 2.70", e);
    }
  }
}
