package dev.latecomer.window;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import org.apache.beam.sdk.transforms.windowing.BoundedWindow;
import org.apache.beam.sdk.transforms.windowing.GlobalWindow;
import org.apache.beam.sdk.transforms.windowing.IntervalWindow;
import org.apache.beam.sdk.transforms.windowing.PartitioningWindowFn;
import org.apache.beam.sdk.transforms.windowing.WindowFn;
import org.joda.time.Instant;

/** Asks any Beam {@code WindowFn} for an event's windows. */
final class WindowFnAssigner implements WindowAssigner {
  private final WindowFn<Object, IntervalWindow> windowFn;
  private List<IntervalWindow> last = List.of();

  @SuppressWarnings(
      "unchecked") // The policy's user vouches that the function takes these elements.
  WindowFnAssigner(WindowFn<?, IntervalWindow> windowFn) {
    this.windowFn = (WindowFn<Object, IntervalWindow>) windowFn;
  }

  @Override
  public List<IntervalWindow> windowsOf(Object element, long eventMillis) {
    if (windowFn instanceof PartitioningWindowFn
        && !last.isEmpty()
        && eventMillis >= last.get(0).start().getMillis()
        && eventMillis < last.get(0).end().getMillis()) {
      return last;
    }
    List<IntervalWindow> windows =
        new ArrayList<>(assign(element, Instant.ofEpochMilli(eventMillis)));
    if (windows.isEmpty()) {
      throw new IllegalStateException(
          windowFn.getClass().getName()
              + " put an element at "
              + Instant.ofEpochMilli(eventMillis)
              + " in no window, which would lose it; filter such elements out first");
    }
    windows.sort(Comparator.comparing(IntervalWindow::end));
    last = windows;
    return windows;
  }

  private Collection<IntervalWindow> assign(Object element, Instant time) {
    try {
      return windowFn.assignWindows(
          windowFn.new AssignContext() {
            @Override
            public Object element() {
              return element;
            }

            @Override
            public Instant timestamp() {
              return time;
            }

            @Override
            public BoundedWindow window() {
              return GlobalWindow.INSTANCE;
            }
          });
    } catch (Exception e) {
      throw new IllegalStateException(windowFn.getClass().getName() + " failed at " + time, e);
    }
  }
}
