package dev.latecomer.runner;

import dev.latecomer.problem.Words;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/** What a user can do about running out of memory or of disk. */
public final class Advice {
  private static final Pattern NO_HEAP =
      Pattern.compile("OutOfMemoryError: (Java heap|GC overhead)");
  private static final Pattern NO_SPACE =
      Pattern.compile("No space left on device|Disk quota exceeded");
  private static final long NEARLY_FULL_BYTES = 1 << 20;

  private final String onDisk =
      RunnerProfile.all().stream()
          .flatMap(profile -> profile.flagsForStateOnDisk().stream())
          .findFirst()
          .map(flags -> ", or start a new job that keeps its windows on disk, with " + flags)
          .orElse("");
  private final boolean runsHere;
  private final List<Path> folders;

  /**
   * @param runsHere whether the work is done in this process, and not on a cluster
   * @param folders those on this machine that the work writes to
   */
  Advice(boolean runsHere, List<Path> folders) {
    this.runsHere = runsHere;
    this.folders = folders;
  }

  /** For any command whose heap is too small. */
  public static String forHeap() {
    long megabytes = Runtime.getRuntime().maxMemory() >> 20;
    return "raise the heap, which is about "
        + Words.number(megabytes)
        + " MB, for example with JAVA_OPTS=-Xmx"
        + (megabytes / 512 + 1)
        + "g";
  }

  String forMemory() {
    return (runsHere ? forHeap() : "give the cluster's workers more memory") + onDisk;
  }

  /** The cause, followed by any advice that the failure's whole stack trace calls for. */
  String add(String cause, String trace) {
    if (NO_HEAP.matcher(trace).find()) {
      return cause + "; " + forMemory();
    }
    // Flink does not pass on why a checkpoint failed, so the disks are looked at as well.
    Optional<Path> full = folders.stream().filter(Advice::isNearlyFull).findFirst();
    if (full.isPresent()) {
      return cause + "; the disk that holds " + full.get() + " is full, so free some space on it";
    }
    return NO_SPACE.matcher(trace).find()
        ? cause
            + "; a disk is full, so free some space for the job's folder, its checkpoints and"
            + " temporary files"
        : cause;
  }

  /** Some network file systems report no size at all. */
  private static boolean isNearlyFull(Path folder) {
    return folder.toFile().getTotalSpace() > 0
        && folder.toFile().getUsableSpace() < NEARLY_FULL_BYTES;
  }
}
