package dev.latecomer.runner;

import dev.latecomer.problem.Words;
import java.io.Closeable;
import java.io.IOException;
import java.lang.ref.SoftReference;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;

/** Says what a runner keeps to itself while a pipeline runs: a full heap, and why it restarts. */
final class Watchdog implements Closeable {
  private static final long PERIOD_NANOS = 1_000_000_000;
  private static final int RESERVE_BYTES = 256 << 10;
  private static final int LONGEST_CAUSE = 500;

  private final Advice advice;
  private final Consumer<String> say;
  private final Set<String> causesSaid = new HashSet<>();
  private final String heapWarning;
  private boolean hasSaidHeap;
  private volatile boolean isClosed;

  /**
   * A runner may swallow an OutOfMemoryError, or be too starved to report it. Java clears every
   * soft reference before it throws one, and keeps one that is in use until then.
   */
  private final SoftReference<byte[]> reserve = new SoftReference<>(new byte[RESERVE_BYTES]);

  Watchdog(Advice advice, Consumer<String> say) {
    this.advice = advice;
    this.say = say;
    this.heapWarning = "Warning: the job is running out of memory; " + advice.forMemory() + ".";
  }

  /** Repeats the check on a thread of its own, so that one that hangs stops no other. */
  void repeat(Runnable check) {
    Thread thread =
        new Thread(
            () -> {
              while (!isClosed) {
                try {
                  check.run();
                } catch (OutOfMemoryError e) {
                  // The next round may find room to say so.
                }
                LockSupport.parkNanos(PERIOD_NANOS);
              }
            },
            "watch");
    thread.setDaemon(true);
    thread.start();
  }

  boolean wasHeapFull() {
    return reserve.get() == null;
  }

  void checkHeap() {
    if (wasHeapFull() && !hasSaidHeap) {
      say.accept(heapWarning);
      hasSaidHeap = true;
    }
  }

  void checkRestarts(String runner, JobClient job) {
    try {
      for (String trace : job.restartTraces()) {
        String cause = advice.add(rootOf(trace), trace);
        // The same fault names another file, offset or attempt each time.
        if (!isClosed
            && causesSaid.add(cause.replaceAll("[\\p{XDigit}-]*\\d[\\p{XDigit}-]*", ""))) {
          say.accept(
              "Warning: " + runner + " is restarting the job: " + Words.harmless(cause) + ".");
        }
      }
    } catch (IOException notUpYetOrEnded) {
      // The job's own end says why, if it has failed.
    }
  }

  private static String rootOf(String trace) {
    String root =
        trace
            .lines()
            .filter(line -> line.startsWith("Caused by: "))
            .reduce((outer, inner) -> inner)
            .orElse(trace.lines().findFirst().orElse(""))
            .replaceFirst("^(Caused by: )?(\\S+SerializedThrowable: )?(java.io.IOException: )?", "")
            .replaceFirst("\\.$", "");
    return root.substring(0, Math.min(root.length(), LONGEST_CAUSE));
  }

  @Override
  public void close() {
    isClosed = true;
  }
}
