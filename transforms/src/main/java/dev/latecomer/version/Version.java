package dev.latecomer.version;

import java.math.BigDecimal;
import java.util.Comparator;
import org.jspecify.annotations.Nullable;

/** One of the records that may tell of the same event. Times are epoch milliseconds. */
public interface Version {
  /** The order in which records take effect, which is the same on every run. */
  Comparator<Version> EARLIEST_FIRST =
      Comparator.comparingLong(Version::stamp)
          .thenComparingLong(Version::lane)
          .thenComparingLong(Version::sequence);

  /** By their numbers, in which one that has none is lowest. */
  Comparator<Version> LOWEST_FIRST =
      Comparator.comparing(Version::number, Comparator.nullsFirst(Comparator.naturalOrder()));

  /** Empty for a record that no other can be a version of. */
  String id();

  /** It is 0 for an empty id. */
  default int idHash() {
    return id().hashCode();
  }

  String key();

  long time();

  /** Its lane's watermark just before it. */
  long stamp();

  long lane();

  long sequence();

  /** Null if the records have no versions, so that the first one counts. */
  @Nullable BigDecimal number();

  /** Whether it takes its id out of the results. */
  boolean withdraws();

  /** A hash of its values. */
  int digest();

  /** Whether counting it in the other's place would make a difference, other than by its time. */
  default boolean differsFrom(Version other) {
    return digest() != other.digest()
        || withdraws() != other.withdraws()
        || !key().equals(other.key());
  }
}
