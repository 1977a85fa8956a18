package dev.latecomer.expression;

import dev.latecomer.columnar.DecimalColumn;
import dev.latecomer.columnar.TextSlices;
import dev.latecomer.problem.Words;
import java.math.BigDecimal;
import java.util.List;
import java.util.Locale;
import org.apache.commons.lang3.StringUtils;

/**
 * The functions that give text. Each gives null if an argument is null, and counts in code points.
 */
final class TextFunction implements Node<TextSlices> {
  /** How long || and REPLACE may make a text. */
  static final int MOST_CHARS = 65_536;

  private final Term term;
  private final Batch batch;
  private final List<Node<TextSlices>> textArgs;
  private final List<Node<DecimalColumn>> numberArgs;
  private final TextSlices out;

  TextFunction(Term term, Evaluator evaluator, TextSlices out) {
    this.term = term;
    this.batch = evaluator.batch;
    this.textArgs =
        term.args.stream().filter(arg -> arg.type().isText()).map(evaluator::text).toList();
    this.numberArgs =
        term.args.stream().filter(arg -> !arg.type().isText()).map(evaluator::number).toList();
    this.out = out;
  }

  @Override
  public TextSlices evaluate(int[] rows) {
    TextSlices[] texts =
        textArgs.stream().map(arg -> arg.evaluate(rows)).toArray(TextSlices[]::new);
    DecimalColumn[] numbers =
        numberArgs.stream().map(arg -> arg.evaluate(rows)).toArray(DecimalColumn[]::new);
    String[] strings = new String[texts.length];
    int[] counts = new int[numbers.length];
    for (int row : rows) {
      out.setNull(row);
      try {
        if (gather(row, texts, strings) && gather(row, numbers, counts)) {
          out.set(row, apply(strings, counts));
        }
      } catch (NoValue e) {
        batch.fail(row, term.place() + " " + e.getMessage());
      }
    }
    return out;
  }

  private static boolean gather(int row, TextSlices[] texts, String[] into) {
    for (int i = 0; i < texts.length; i++) {
      if (texts[i].isNull(row)) {
        return false;
      }
      into[i] = texts[i].get(row);
    }
    return true;
  }

  private static boolean gather(int row, DecimalColumn[] numbers, int[] into) throws NoValue {
    for (int i = 0; i < numbers.length; i++) {
      BigDecimal number = numbers[i].get(row);
      if (number == null) {
        return false;
      }
      into[i] = NoValue.unlessWhole(number);
    }
    return true;
  }

  private String apply(String[] texts, int[] counts) throws NoValue {
    String text = texts[0];
    return switch (term.op) {
      case LOWER -> text.toLowerCase(Locale.ROOT);
      case UPPER -> text.toUpperCase(Locale.ROOT);
      case TRIM -> trim(text, texts[1]);
      case SUBSTRING ->
          substring(text, counts[0], counts.length > 1 ? counts[1] : Integer.MAX_VALUE);
      case SPLIT_PART -> part(text, texts[1], counts[0]);
      case CONCAT -> {
        requireRoom(text, texts[1].length());
        yield text + texts[1];
      }
      case REPLACE -> {
        requireRoom(
            text,
            (long) StringUtils.countMatches(text, texts[1])
                * (texts[2].length() - texts[1].length()));
        yield StringUtils.replace(text, texts[1], texts[2]);
      }
      default -> throw new IllegalArgumentException(term.op + " gives no text");
    };
  }

  private static void requireRoom(String text, long growth) throws NoValue {
    if (growth > 0 && text.length() + growth > MOST_CHARS) {
      throw new NoValue(
          "gives a text of over " + Words.number(MOST_CHARS) + " characters, which is the limit");
    }
  }

  private String trim(String text, String unwanted) {
    int from = 0;
    int to = text.length();
    while (!term.text.equals("TRAILING")
        && from < to
        && unwanted.indexOf(text.codePointAt(from)) >= 0) {
      from = text.offsetByCodePoints(from, 1);
    }
    while (!term.text.equals("LEADING")
        && from < to
        && unwanted.indexOf(text.codePointBefore(to)) >= 0) {
      to = text.offsetByCodePoints(to, -1);
    }
    return text.substring(from, to);
  }

  /** The first character is at 1, and the last at -1. */
  private static String substring(String text, int start, int length) throws NoValue {
    if (length < 0) {
      throw new NoValue("has the negative length " + length);
    }
    int size = text.codePointCount(0, text.length());
    int first = start < 0 ? size + start : start - 1;
    int from = Math.max(0, Math.min(size, first));
    int to = (int) Math.max(from, Math.min(size, (long) first + length));
    return text.substring(text.offsetByCodePoints(0, from), text.offsetByCodePoints(0, to));
  }

  /** Likewise for parts. One that is not there is empty. */
  private static String part(String text, String separator, int number) {
    String[] parts =
        separator.isEmpty()
            ? new String[] {text}
            : StringUtils.splitByWholeSeparatorPreserveAllTokens(text, separator);
    int index = number < 0 ? parts.length + number : number - 1;
    return index >= 0 && index < parts.length ? parts[index] : "";
  }
}
