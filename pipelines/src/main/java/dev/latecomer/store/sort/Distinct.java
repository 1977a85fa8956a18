package dev.latecomer.store.sort;

import dev.latecomer.columnar.ByteWriter;
import dev.latecomer.columnar.Dictionary;
import java.util.Arrays;

/** Tells repeats from first sightings without sorting, for as long as memory allows. */
public final class Distinct {
  /** What is known of something. */
  public enum Sighting {
    FIRST,
    REPEAT,
    /** It was not seen while there was room, so it must be sorted to tell. */
    UNKNOWN
  }

  public static final long DEFAULT_BUDGET = Runtime.getRuntime().maxMemory() / 8;

  private static final int NAME_OVERHEAD = 28;

  private final Dictionary names = new Dictionary();
  private final int wordsPerName;
  private final long budget;
  private long[] bits = {};
  private boolean isFull;

  /** Each name has this many numbered things under it, from 0. */
  public Distinct(int numbers, long budget) {
    this.wordsPerName = numbers == 1 ? 0 : (numbers + Long.SIZE - 1) / Long.SIZE;
    this.budget = budget;
  }

  public Sighting add(ByteWriter name, int number) {
    int before = names.size();
    int code =
        isFull
            ? names.find(name.array(), 0, name.size())
            : names.codeOf(name.array(), 0, name.size());
    if (code < 0) {
      return Sighting.UNKNOWN;
    }
    isFull =
        names.texts().byteCount()
                + names.size() * (NAME_OVERHEAD + (long) Long.BYTES * wordsPerName)
            > budget;
    if (wordsPerName == 0) {
      return code == before ? Sighting.FIRST : Sighting.REPEAT;
    }
    int word = code * wordsPerName + number / Long.SIZE;
    bits = word < bits.length ? bits : Arrays.copyOf(bits, 2 * (code + 1) * wordsPerName);
    boolean isRepeat = (bits[word] & (1L << number)) != 0;
    bits[word] |= 1L << number;
    return isRepeat ? Sighting.REPEAT : Sighting.FIRST;
  }
}
