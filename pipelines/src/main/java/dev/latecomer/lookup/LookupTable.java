package dev.latecomer.lookup;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Throwables;
import com.google.common.cache.CacheBuilder;
import com.google.common.cache.CacheLoader;
import com.google.common.cache.LoadingCache;
import com.google.common.collect.Range;
import com.google.common.util.concurrent.UncheckedExecutionException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.ExecutionException;

/**
 * Finds the row that holds for a key at a time. A large table whose rows expire is cut into slices
 * of time, and only those that events ask for are loaded. Threads can share it.
 */
public final class LookupTable {

  /** The shift of a table that is one slice. */
  public static final int WHOLE = -1;

  private static final Duration KEPT_UNUSED = Duration.ofMinutes(10);

  private final List<String> fields;
  final Validity validity;
  private final int shift;
  private final LoadingCache<Long, Slice> slices;

  /** Loads the rows whose times are in a range. */
  public interface Loader {
    Slice load(Range<Long> times) throws IOException;
  }

  /** A slice is {@code 1 << shift} milliseconds long. */
  public LookupTable(List<String> fields, Validity validity, int shift, Loader loader) {
    this.fields = fields;
    this.validity = validity;
    this.shift = shift;
    this.slices =
        CacheBuilder.newBuilder()
            .expireAfterAccess(KEPT_UNUSED)
            .build(
                new CacheLoader<>() {
                  @Override
                  public Slice load(Long number) throws IOException {
                    return loader.load(
                        shift == WHOLE
                            ? Range.all()
                            : Range.closedOpen(number << shift, (number + 1) << shift));
                  }
                });
  }

  /** Those that its rows have values of. */
  public List<String> fields() {
    return fields;
  }

  /** The times of the events that a row of this key and time holds for, or would. */
  public Range<Long> reachOf(String key, long time) {
    long end = validity.expiry(time);
    for (long number = numberOf(time); number <= numberOf(end); number++) {
      end = Math.min(end, slice(number).nextTime(key, time));
    }
    return Range.closedOpen(time, end);
  }

  long numberOf(long time) {
    return shift == WHOLE ? 0 : time >> shift;
  }

  Slice slice(long number) {
    try {
      return slices.get(number);
    } catch (ExecutionException | UncheckedExecutionException e) {
      Throwables.throwIfUnchecked(requireNonNull(e.getCause()));
      throw new UncheckedIOException((IOException) e.getCause());
    }
  }

  /** The oldest slice that can have the row for a time. */
  long oldestFor(long time) {
    return shift == WHOLE ? 0 : numberOf(time - validity.longest() + 1);
  }
}
