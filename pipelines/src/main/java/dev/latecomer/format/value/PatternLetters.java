package dev.latecomer.format.value;

import dev.latecomer.problem.Words;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Finds the slips that people make in a {@code java.time} pattern, most of them of letter case. */
final class PatternLetters {
  /**
   * Letters that were meant in the other case.
   *
   * @param unless letters elsewhere in the pattern that show that they were meant as written
   * @param spoilsAll whether no time can then be trusted; otherwise only some fail to fit
   */
  private record Slip(String letters, String unless, boolean spoilsAll, String cause) {}

  private static final List<Slip> SLIPS =
      List.of(
          new Slip("Y+", "w", true, "YYYY is the year of a numbered week, and yyyy the year"),
          new Slip(
              "(?<=[dDyYu][-/.]?)m+(?=[-/.]?[dDyYu])|^m+(?=[-/.]?[dDyYu])",
              "",
              true,
              "mm is the minute, and MM the month"),
          new Slip(
              "(?<=[Hhk]:?)MM(?!M)", "[Hhk][:.]?m", true, "MM is the month, and mm the minute"),
          new Slip(
              "(?<=[mM]:?)SS(?!S)", "s", true, "SS is a fraction of a second, and ss the second"),
          new Slip("(?<=s[.,])s+", "", true, "ss is the second, and SSS its fraction"),
          new Slip("(?<=[ms] ?)A$", "", true, "A is the millisecond of the day, and a is AM or PM"),
          new Slip("h+", "[aAB]", true, "hh runs from 1 to 12 and needs a for AM or PM, unlike HH"),
          new Slip("H+", "^[^a]*$", false, "HH runs from 0 to 23, and hh goes with AM or PM"),
          new Slip("D+", "^[^MLm]*$|d", false, "DD is the day of the year, and dd of the month"));

  private static final Pattern QUOTED = Pattern.compile("'[^']*'");

  private final String pattern;

  /** The pattern with its quoted text blanked out. */
  private final String letters;

  PatternLetters(String pattern) {
    this.pattern = pattern;
    this.letters = QUOTED.matcher(pattern).replaceAll(text -> "'".repeat(text.group().length()));
  }

  /** Whether any of these letters is a field of the pattern. */
  boolean has(String anyOf) {
    return letters.chars().anyMatch(letter -> anyOf.indexOf(letter) >= 0);
  }

  /** The pattern with something else in place of its zone abbreviation, if it has one. */
  Optional<String> withZoneName(String replacement) {
    Matcher name = Pattern.compile("(?<![zv])(z{1,3}|v)(?![zv])").matcher(letters);
    return name.find()
        ? Optional.of(
            pattern.substring(0, name.start()) + replacement + pattern.substring(name.end()))
        : Optional.empty();
  }

  /** Why no time can be read with the pattern, and how to mend it. */
  Optional<String> fault() {
    if (letters.matches(".*%[a-zA-Z].*")) {
      return Optional.of("% belongs to strftime; write a pattern such as yyyy-MM-dd HH:mm:ss");
    }
    if (has("T")) {
      return Optional.of("a letter that stands for itself goes in single quotes, as in 'T'");
    }
    if (slips().stream().anyMatch(Slip::spoilsAll)) {
      return hint();
    }
    return Optional.empty();
  }

  /** The part of a date that the pattern leaves out, if there is one. */
  Optional<String> missingPart() {
    if (has("g") || (has("Y") && has("w"))) {
      return Optional.empty();
    }
    return Optional.ofNullable(
        !has("yu")
            ? "year (yyyy)"
            : has("D") ? null : !has("ML") ? "month (MM)" : has("dWF") ? null : "day (dd)");
  }

  /** The likely reason why a value does not fit, with the pattern as it was probably meant. */
  Optional<String> hint() {
    List<Slip> slips = slips();
    if (slips.isEmpty()) {
      return letters.matches(".*(?<!Z)Z{1,3}(?!Z).*")
          ? Optional.of("Z reads an offset such as +0200, and XXX reads +02:00 or Z")
          : Optional.empty();
    }
    char[] mended = pattern.toCharArray();
    for (Slip slip : slips) {
      Matcher found = Pattern.compile(slip.letters()).matcher(letters);
      while (found.find()) {
        for (int i = found.start(); i < found.end(); i++) {
          mended[i] = (char) (mended[i] ^ ('a' - 'A'));
        }
      }
    }
    return Optional.of(
        slips.stream().map(Slip::cause).collect(Collectors.joining("; "))
            + "; write "
            + Words.harmless(new String(mended)));
  }

  private List<Slip> slips() {
    return SLIPS.stream()
        .filter(slip -> holds(slip.letters()) && (slip.unless().isEmpty() || !holds(slip.unless())))
        .toList();
  }

  private boolean holds(String regex) {
    return Pattern.compile(regex).matcher(letters).find();
  }
}
