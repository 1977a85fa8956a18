package dev.latecomer.expression;

import dev.latecomer.problem.Words;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;

/**
 * A pattern of LIKE. It keeps a bit for each place that a match may have reached, and so never goes
 * back in the text. Not thread-safe.
 */
final class LikePattern {
  static final int MOST_CHARS = 1000;

  /** For each character, the places that it leads to. */
  private final Map<Integer, long[]> steps = new HashMap<>();

  private final long[][] asciiSteps = new long[128][];
  private final long[] anySteps;

  /** The places that a % follows. */
  private final long[] loops;

  private final long[] reached;
  private int last;

  private LikePattern(int length) {
    anySteps = new long[length / Long.SIZE + 1];
    loops = new long[anySteps.length];
    reached = new long[anySteps.length];
  }

  static LikePattern of(Term pattern, Term escape) {
    int[] chars = pattern.text.codePoints().toArray();
    if (chars.length > MOST_CHARS) {
      throw new BadExpression(
          pattern.place(),
          "the pattern is over the limit of " + Words.number(MOST_CHARS) + " characters");
    } else if (escape.text.codePoints().count() > 1) {
      throw new BadExpression(escape.place(), "ESCAPE takes one character");
    }
    int escapeChar = escape.text.codePoints().findFirst().orElse(-1);
    LikePattern like = new LikePattern(chars.length);
    for (int i = 0; i < chars.length; i++) {
      boolean isEscaped = chars[i] == escapeChar;
      if (isEscaped && ++i == chars.length) {
        throw new BadExpression(
            pattern.place(), "the pattern ends with its escape character; write that twice");
      }
      like.append(chars[i], isEscaped);
    }
    for (long[] own : like.steps.values()) {
      Arrays.setAll(own, word -> own[word] | like.anySteps[word]);
    }
    Arrays.setAll(like.asciiSteps, c -> like.steps.getOrDefault(c, like.anySteps));
    return like;
  }

  private void append(int c, boolean isEscaped) {
    if (c == '%' && !isEscaped) {
      set(loops, last);
    } else {
      set(
          c == '_' && !isEscaped
              ? anySteps
              : steps.computeIfAbsent(c, first -> new long[loops.length]),
          ++last);
    }
  }

  private static void set(long[] bits, int place) {
    bits[place / Long.SIZE] |= 1L << place;
  }

  boolean matches(String text) {
    Arrays.fill(reached, 0);
    reached[0] = 1;
    for (int at = 0; at < text.length(); ) {
      int c = text.codePointAt(at);
      at += Character.charCount(c);
      long[] step = c < asciiSteps.length ? asciiSteps[c] : steps.getOrDefault(c, anySteps);
      long carry = 0;
      for (int word = 0; word < reached.length; word++) {
        long before = reached[word];
        reached[word] = ((before << 1 | carry) & step[word]) | (before & loops[word]);
        carry = before >>> (Long.SIZE - 1);
      }
    }
    return (reached[last / Long.SIZE] & (1L << last)) != 0;
  }
}
