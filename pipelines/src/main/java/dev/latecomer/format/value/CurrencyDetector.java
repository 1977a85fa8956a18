package dev.latecomer.format.value;

import static java.util.Objects.requireNonNull;

import dev.latecomer.columnar.Original;
import dev.latecomer.config.FormatSpec;
import dev.latecomer.problem.UserError;
import dev.latecomer.problem.Words;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Finds the one currency that a field's amounts are marked with.
 *
 * <p>A mark that first comes after the look has ended makes its record unreadable, unless the
 * option {@code currency} names it.
 */
public final class CurrencyDetector {
  /** Where a mark was first seen, and whether that was among the first records. */
  private record Sighting(String example, boolean isEarly) {}

  private final String field;
  private final @Nullable String given;
  private final Map<String, Sighting> marks = new LinkedHashMap<>();
  private boolean hasUnreadMarks;
  private boolean hasExactMark;

  public CurrencyDetector(String field, @Nullable String given) {
    this.field = field;
    this.given = given;
    if (given != null && !given.equals(FormatSpec.ANY_CURRENCY) && !Currencies.isCode(given)) {
      throw new UserError(
          "--currency=" + given + " is no ISO 4217 code; use one such as EUR, or any");
    }
  }

  /** Whether the value has a mark that has not been seen. */
  public boolean isNews(CharSequence value) {
    if (given != null || value.length() > Limits.NUMBER_CHARS || Numbers.isBare(value)) {
      return false;
    }
    String written = Numbers.tidied(value);
    String mark = Currencies.markOf(written);
    return mark != null
        && !marks.containsKey(mark)
        && (Numbers.reading(written, false) != null || Numbers.reading(written, true) != null);
  }

  /** Takes note of a value that the job does not read, as its record is filtered out. */
  public void observeUnread(CharSequence value) {
    hasUnreadMarks = hasUnreadMarks || isNews(value);
  }

  public void observe(CharSequence value, Original record, boolean isEarly) {
    if (isNews(value)) {
      String mark = requireNonNull(Currencies.markOf(Numbers.tidied(value)));
      hasExactMark |= !Currencies.isShared(mark);
      marks.put(mark, new Sighting(BadValue.where(record, value, field), isEarly));
    }
  }

  /** Whether a later value could still say which currency it is, as $ does not. */
  public boolean isUndecided() {
    return (hasUnreadMarks || !marks.isEmpty()) && !hasExactMark;
  }

  /**
   * The field's mark, or {@code any}, given those of the earlier files. A second currency is
   * refused in a source's first look, or where nothing earlier says which of the two is the job's.
   */
  public Optional<String> result(List<String> earlier, boolean isFirstLook) {
    String known = null;
    for (String mark : earlier) {
      known = mark.equals(FormatSpec.ANY_CURRENCY) ? known : narrower(known, mark);
    }
    if (given != null) {
      if (known != null
          && !given.equals(FormatSpec.ANY_CURRENCY)
          && !Currencies.agree(known, given)) {
        throw new UserError(
            "--currency="
                + given
                + ", but the job has counted "
                + field
                + " in "
                + Words.harmless(known)
                + "; change that back, or recompute the job with latecomer migrate");
      }
      return Optional.of(given);
    }
    String found = known;
    for (Map.Entry<String, Sighting> seen : marks.entrySet()) {
      if (found == null || Currencies.agree(found, seen.getKey())) {
        found = narrower(found, seen.getKey());
      } else if (seen.getValue().isEarly() && (isFirstLook || known == null)) {
        throw new UserError(
            seen.getValue().example()
                + " is in another currency than the amounts in "
                + Words.harmless(found)
                + " before it; set --currency to the code of the one to count, or to any to add"
                + " them as they are");
      }
    }
    return Optional.ofNullable(found);
  }

  private static String narrower(@Nullable String known, String mark) {
    return known == null || Currencies.isShared(known) ? mark : known;
  }
}
