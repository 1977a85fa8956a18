package dev.latecomer.join;

import dev.latecomer.window.WindowAssigner;
import dev.latecomer.window.WindowPolicy;
import java.util.List;
import org.apache.beam.sdk.transforms.windowing.IntervalWindow;

/** The watermarks from which an event at some time is too late. For use on one thread. */
final class Expiries {
  private final WindowPolicy policy;
  private final WindowAssigner assigner;

  Expiries(WindowPolicy policy) {
    this.policy = policy;
    this.assigner = policy.newAssigner();
  }

  /** In order of their ends. */
  List<IntervalWindow> windowsOf(long time) {
    return assigner.windowsOf("", time);
  }

  /** Those of its windows that expire after one watermark, and by another. */
  List<IntervalWindow> expiring(long time, long after, long by) {
    return windowsOf(time).stream()
        .filter(window -> after < of(window, time) && of(window, time) <= by)
        .toList();
  }

  List<IntervalWindow> missed(long time, long stamp) {
    return expiring(time, Long.MIN_VALUE, stamp);
  }

  /** For one of its windows. */
  long first(long time) {
    return of(windowsOf(time).get(0), time);
  }

  /** For all of them. */
  long last(long time) {
    List<IntervalWindow> windows = windowsOf(time);
    return of(windows.get(windows.size() - 1), time);
  }

  private long of(IntervalWindow window, long time) {
    return policy.tooLateAt(window.end().getMillis(), time);
  }
}
