package dev.latecomer.format.value;

/** Bounds on one record, which keep a broken file from using up time or memory. */
public final class Limits {
  public static final int RECORD_BYTES = 4 << 20;

  /** How much of a record over the limit goes to the audit. */
  public static final int KEPT_BYTES = 64 << 10;

  public static final int COLUMNS = 20_000;
  public static final int NESTING = 200;
  public static final int KEY_CHARS = 4096;
  public static final int NUMBER_CHARS = 400;
  public static final int EXPONENT = 400;
  public static final int TIME_CHARS = 100;

  public static final String TOO_LARGE =
      "the record is over the limit of 4 MiB, so only its first 64 KiB are kept";

  private Limits() {}
}
