package dev.latecomer.version;

/**
 * Numbers the records that a change of a lookup table makes from a job's own. Each is a later
 * version of its <i>origin</i>, whose sequence it has with its own number in the high bits. So it
 * has a place of its own, and nothing else needs to be stored to link the two.
 *
 * <p>The number is even in an open window, where the amendment is stored as a version. A reconcile
 * gives it an odd one, and stores it as a resolution with an empty id.
 */
public final class Amendment {
  private static final int SEQUENCE_BITS = 40;

  private Amendment() {}

  /** It is 0 for a record that was read, and rises with each amendment of that. */
  public static int numberOf(long sequence) {
    return (int) (sequence >> SEQUENCE_BITS);
  }

  public static long originOf(long sequence) {
    return sequence & ((1L << SEQUENCE_BITS) - 1);
  }

  /** The sequence of a record's next amendment. Those that a reconcile makes have odd numbers. */
  public static long after(long sequence, boolean isByReconcile) {
    long number = (numberOf(sequence) / 2 + 1L) * 2 + (isByReconcile ? 1 : 0);
    return (number << SEQUENCE_BITS) | originOf(sequence);
  }

  /** Whether it is an amendment that no window of the job has admitted. */
  public static boolean isByReconcile(long sequence) {
    return numberOf(sequence) % 2 == 1;
  }
}
