package dev.latecomer.testing;

import dev.latecomer.aggregate.Result;
import dev.latecomer.aggregate.Timing;
import dev.latecomer.route.Judged;
import dev.latecomer.window.Unwindow;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.beam.sdk.testing.PAssert;
import org.apache.beam.sdk.testing.SerializableMatcher;
import org.apache.beam.sdk.values.KV;
import org.apache.beam.sdk.values.PCollection;
import org.hamcrest.BaseMatcher;
import org.hamcrest.Description;
import org.hamcrest.Matcher;
import org.hamcrest.MatcherAssert;
import org.jspecify.annotations.Nullable;

/**
 * Hamcrest matchers for results and audited elements, and an assertion that applies them in a
 * pipeline. Windows are named by their start, and times are written as in {@link Timeline}.
 */
public final class Expect {
  private Expect() {}

  public static SerializableMatcher<Object> early(Object key, String windowStart, Object value) {
    return result(key, windowStart, value, Timing.EARLY, false);
  }

  public static SerializableMatcher<Object> onTime(Object key, String windowStart, Object value) {
    return result(key, windowStart, value, Timing.ON_TIME, false);
  }

  public static SerializableMatcher<Object> corrected(
      Object key, String windowStart, Object value) {
    return result(key, windowStart, value, Timing.LATE, false);
  }

  /** The final result of a window in which nothing came late. */
  public static SerializableMatcher<Object> finalOnTime(
      Object key, String windowStart, Object value) {
    return result(key, windowStart, value, Timing.ON_TIME, true);
  }

  /** The final result of a window that late events corrected. */
  public static SerializableMatcher<Object> finalLate(
      Object key, String windowStart, Object value) {
    return result(key, windowStart, value, Timing.LATE, true);
  }

  /** An element of {@code late()}, {@code tooLate()} or {@code duplicates()}. */
  public static SerializableMatcher<Object> judged(Object key, String windowStart, Object value) {
    return new Fields(List.of(key, Timeline.at(windowStart), value));
  }

  /** Asserts that the whole output, over all windows and panes, is exactly these in any order. */
  @SafeVarargs
  public static <T> void exactly(
      PCollection<T> output, SerializableMatcher<? super T>... expected) {
    List<Matcher<? super T>> matchers = new ArrayList<>();
    for (SerializableMatcher<? super T> matcher : expected) {
      matchers.add(matcher);
    }
    // PAssert groups in its input's windows, where it would drop the last pane as late.
    PCollection<T> unwindowed = output.apply("Expect " + output.getName(), Unwindow.of());
    PAssert.that(output.getName(), unwindowed)
        .satisfies(
            actual -> {
              MatcherAssert.assertThat(actual, org.hamcrest.Matchers.containsInAnyOrder(matchers));
              return null;
            });
  }

  private static SerializableMatcher<Object> result(
      Object key, String windowStart, Object value, Timing timing, boolean isFinal) {
    return new Fields(List.of(key, Timeline.at(windowStart), value, timing, isFinal));
  }

  private static final class Fields extends BaseMatcher<Object>
      implements SerializableMatcher<Object> {
    private static final long serialVersionUID = 1;

    private final List<Object> expected;

    Fields(List<Object> expected) {
      this.expected = expected;
    }

    @Override
    public boolean matches(@Nullable Object actual) {
      if (actual instanceof Result<?, ?> result) {
        return expected.equals(
            Arrays.asList(
                result.key(),
                result.window().start(),
                result.value(),
                result.timing(),
                result.isFinal()));
      }
      return actual instanceof Judged<?> judged
          && judged.value() instanceof KV<?, ?> element
          && expected.equals(
              Arrays.asList(element.getKey(), judged.window().start(), element.getValue()));
    }

    @Override
    public void describeTo(Description description) {
      description.appendText(expected.toString());
    }
  }
}
