package dev.latecomer.store;

import dev.latecomer.columnar.Original;
import java.io.Serializable;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * A record that a migrated job must not count by itself, because the old job did not.
 *
 * @param hash of its bytes, to tell it from others on its line; null if retention had removed them
 * @param futureTime its time, if it was dated in the future when it was first read; otherwise it
 *     was dismissed
 */
public record Withheld(
    String lane, long position, @Nullable Integer hash, @Nullable Long futureTime)
    implements Serializable {
  public boolean is(Original record) {
    return hash == null ? record.tiebreak() == 0 : hash == Arrays.hashCode(record.bytes());
  }
}
