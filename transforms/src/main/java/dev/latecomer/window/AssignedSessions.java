package dev.latecomer.window;

import java.util.Collection;
import java.util.List;
import org.apache.beam.sdk.coders.Coder;
import org.apache.beam.sdk.transforms.SerializableFunction;
import org.apache.beam.sdk.transforms.windowing.IntervalWindow;
import org.apache.beam.sdk.transforms.windowing.MergeOverlappingIntervalWindows;
import org.apache.beam.sdk.transforms.windowing.WindowFn;
import org.apache.beam.sdk.transforms.windowing.WindowMappingFn;

/** Puts each element in the session that it names, and merges those that overlap. */
final class AssignedSessions<T> extends WindowFn<T, IntervalWindow> {
  private static final long serialVersionUID = 1;

  private final SerializableFunction<T, IntervalWindow> windowOf;

  AssignedSessions(SerializableFunction<T, IntervalWindow> windowOf) {
    this.windowOf = windowOf;
  }

  @Override
  public Collection<IntervalWindow> assignWindows(AssignContext context) {
    return List.of(windowOf.apply(context.element()));
  }

  @Override
  public void mergeWindows(MergeContext context) throws Exception {
    MergeOverlappingIntervalWindows.mergeWindows(context);
  }

  @Override
  @SuppressWarnings("deprecation") // Beam still requires it.
  public boolean isCompatible(WindowFn<?, ?> other) {
    return other instanceof AssignedSessions;
  }

  @Override
  public Coder<IntervalWindow> windowCoder() {
    return IntervalWindow.getCoder();
  }

  @Override
  public WindowMappingFn<IntervalWindow> getDefaultWindowMappingFn() {
    throw new UnsupportedOperationException("Sessions cannot be a side input");
  }
}
