package dev.latecomer.expression;

import static java.util.Objects.requireNonNull;

import dev.latecomer.problem.Words;
import java.math.BigDecimal;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * An interval is three numbers: months, days and milliseconds. Whatever uses one is rewritten as
 * arithmetic on those, so no column holds intervals.
 *
 * <p>Where a gap is compared with one, a day is 24 hours and a month 30 days.
 */
final class Intervals {
  static final long DAY_MILLIS = 86_400_000;

  private static final int MONTHS = 0;
  private static final int DAYS = 1;
  private static final int MILLIS = 2;

  private record Unit(int part, String size) {}

  private static final Map<String, Unit> UNITS =
      Map.of(
          "YEAR", new Unit(MONTHS, "12"),
          "QUARTER", new Unit(MONTHS, "3"),
          "MONTH", new Unit(MONTHS, "1"),
          "WEEK", new Unit(DAYS, "7"),
          "DAY", new Unit(DAYS, "1"),
          "HOUR", new Unit(MILLIS, "3600000"),
          "MINUTE", new Unit(MILLIS, "60000"),
          "SECOND", new Unit(MILLIS, "1000"),
          "MILLISECOND", new Unit(MILLIS, "1"),
          "MICROSECOND", new Unit(MILLIS, "0.001"));

  private static final Pattern AMOUNT =
      Pattern.compile("\\G\\s*([-+]?\\d{1,18}(?:\\.\\d{1,9})?)\\s*([A-Za-z]+)");

  private Intervals() {}

  /** A unit as the tables name it, in capitals and in the singular. */
  static String unitOf(String written) {
    return written.toUpperCase(Locale.ROOT).replaceFirst("S$", "");
  }

  static boolean isUnit(String written) {
    return UNITS.containsKey(unitOf(written));
  }

  /** Takes amounts with their units, such as "1 day 12 hours". */
  static Term parse(String written, String place) {
    String text = Term.plain(written);
    BigDecimal[] parts = {BigDecimal.ZERO, BigDecimal.ZERO, BigDecimal.ZERO};
    Matcher amount = AMOUNT.matcher(text);
    int end = 0;
    for (; amount.find() && isUnit(amount.group(2)); end = amount.end()) {
      Unit unit = requireNonNull(UNITS.get(unitOf(amount.group(2))));
      parts[unit.part] =
          parts[unit.part].add(new BigDecimal(amount.group(1)).multiply(new BigDecimal(unit.size)));
    }
    if (end == 0 || end < text.length()) {
      throw new BadExpression(
          place,
          Words.quote(written)
              + " is not an interval; write one as INTERVAL 90 MINUTE, INTERVAL '1 day 12 hours' or"
              + " n * INTERVAL 1 DAY");
    } else if (parts[MONTHS].stripTrailingZeros().scale() > 0
        || parts[DAYS].stripTrailingZeros().scale() > 0) {
      throw new BadExpression(
          place, "months and days differ in length, so write a part of one in a smaller unit");
    }
    return of(part -> Term.literal(Type.NUMBER, parts[part].toPlainString(), place), place);
  }

  /** The time that passes from one to the other. */
  static Term between(Term start, Term end, String place) {
    return times(
        parse("1 millisecond", place), Term.of(Op.SUBTRACT, Type.NUMBER, place, end, start), place);
  }

  static Term times(Term interval, Term factor, String place) {
    return of(i -> Term.of(Op.MULTIPLY, Type.NUMBER, place, part(interval, i), factor), place);
  }

  /** The sum or the difference of two. */
  static Term combine(Op op, Term one, Term other, String place) {
    return of(i -> Term.of(op, Type.NUMBER, place, part(one, i), part(other, i)), place);
  }

  static Term shift(Term time, Term interval, String place) {
    return Term.of(
        Op.SHIFT,
        Type.TIMESTAMP,
        place,
        time,
        part(interval, MONTHS),
        part(interval, DAYS),
        part(interval, MILLIS));
  }

  /** In milliseconds. As in SQL, a month counts as 30 days here, and a day as 24 hours. */
  static Term length(Term interval) {
    Term days = plus(part(interval, DAYS), part(interval, MONTHS), 30);
    return plus(part(interval, MILLIS), days, DAY_MILLIS);
  }

  private static Term plus(Term small, Term large, long size) {
    String place = small.place();
    Term factor = Term.number(Long.toString(size), place);
    Term scaled = Term.of(Op.MULTIPLY, Type.NUMBER, place, large, factor);
    return Term.of(Op.ADD, Type.NUMBER, place, small, scaled);
  }

  private static Term of(IntFunction<Term> parts, String place) {
    List<Term> all = IntStream.of(MONTHS, DAYS, MILLIS).mapToObj(parts).toList();
    return new Term(Op.INTERVAL, Type.INTERVAL, "", all, place);
  }

  private static Term part(Term interval, int index) {
    return switch (interval.op) {
      case INTERVAL -> interval.args.get(index);
      case NULL -> interval.castTo(Type.NUMBER);
      default -> interval.withResults(Type.NUMBER, result -> part(result, index));
    };
  }
}
