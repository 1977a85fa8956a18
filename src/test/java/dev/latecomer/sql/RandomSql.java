package dev.latecomer.sql;

import java.util.Random;
import java.util.regex.Pattern;

/** Random expressions over {@link Orders}. */
final class RandomSql {
  /** DuckDB divides in doubles, so it is given a product in place of each quotient. */
  static String forDuckDb(String sql) {
    return sql.replace("/ 8", "* 0.125");
  }

  private final Random random;

  RandomSql(Random random) {
    this.random = random;
  }

  String number(int depth) {
    return depth == 0
        ? pick("a", "b", "a", "b", "3", "0.25", "(-7)")
        : fill(
            depth,
            "(# + #)",
            "(# - # * #)",
            "(# - # - #)",
            "(# / 8)",
            "(# % 7)",
            "(-#)",
            "ABS(#)",
            "ROUND(#)",
            "ROUND(#, 1)",
            "COALESCE(#, #)",
            "NULLIF(#, #)",
            "CASE WHEN ? THEN # WHEN ? THEN # END",
            "CASE $ WHEN 'ab' THEN # ELSE # END",
            "CAST(# AS DECIMAL(30,1))",
            "CAST(# AS BIGINT)",
            "CAST((?) AS INTEGER)");
  }

  String text(int depth) {
    return depth == 0
        ? pick("s", "t", "s", "t", "'ab'", "'B-'")
        : fill(
            depth,
            "($ || $)",
            "LOWER($)",
            "UPPER($)",
            "TRIM($)",
            "TRIM(BOTH 'ab' FROM $)",
            "SUBSTRING($, 2)",
            "SUBSTRING($, 0, 3)",
            "SUBSTRING($, -1, 2)",
            "SUBSTRING($ FROM 2 FOR 1)",
            "REPLACE($, 'a', $)",
            "SPLIT_PART(COALESCE($, ''), '-', 2)",
            "SPLIT_PART(COALESCE($, ''), 'b', -1)",
            "COALESCE($, $)",
            "NULLIF($, $)",
            "CASE WHEN ? THEN $ ELSE $ END",
            "($ || b)");
  }

  String condition(int depth) {
    return depth == 0
        ? pick("a > b", "b <= 2", "s <> 'ab'", "t IS NULL")
        : fill(
            depth,
            "? AND ?",
            "? OR ? AND ?",
            "NOT (?)",
            "(? OR ?)",
            "# < #",
            "# >= #",
            "# = #",
            "$ = $",
            "$ > $",
            "# IS NOT NULL",
            "# IN (1, 3, #)",
            "$ NOT IN ('ab', 'a-b')",
            "$ IN ('b', $)",
            "# BETWEEN # AND #",
            "# NOT BETWEEN 0 AND 4",
            "$ LIKE '%b_'",
            "$ NOT LIKE 'a%'",
            "(?) IS NOT TRUE");
  }

  String pick(String... choices) {
    return choices[random.nextInt(choices.length)];
  }

  /** In a form, # stands for a number, $ for a text and ? for a condition. */
  private String fill(int depth, String... forms) {
    return Pattern.compile("[#$?]")
        .matcher(pick(forms))
        .replaceAll(
            hole ->
                switch (hole.group()) {
                  case "#" -> number(random.nextInt(depth));
                  case "$" -> text(random.nextInt(depth));
                  default -> condition(random.nextInt(depth));
                });
  }
}
