package dev.latecomer.report;

import static java.util.Objects.requireNonNull;

import dev.latecomer.config.Durations;
import dev.latecomer.html.HtmlPage;
import dev.latecomer.html.Table;
import dev.latecomer.problem.Words;
import dev.latecomer.profile.Profile;
import dev.latecomer.profile.Spread;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

/** A profile as tables and as a page. */
public final class ProfileReport {
  private static final int MOST_ROWS = 101;

  private ProfileReport() {}

  public static List<Table> tables(Profile profile) {
    String of = Objects.requireNonNullElse(profile.valueField(), "events");
    List<List<String>> candidates =
        profile.candidates().stream()
            .map(
                one ->
                    List.of(
                        Durations.format(one.watermarkDelayMs())
                            + (one.equals(profile.recommended()) ? " *" : ""),
                        Durations.format(one.allowedLatenessMs()),
                        Words.number(one.late()),
                        Words.percent(one.lateShare()),
                        Words.number(one.tooLate()),
                        Words.percent(one.tooLateShare()),
                        one.worstWindowError() == null ? "" : Words.percent(one.worstWindowError()),
                        Durations.roughly(one.firstAnswerMs()),
                        Durations.roughly(one.finalAnswerMs()),
                        one.windowsHeld() == null ? "" : Words.number(one.windowsHeld())))
            .toList();
    return Stream.of(
            spreads(
                "How far behind events were",
                List.of(
                    new Spread.Summary(
                        "all",
                        profile.events(),
                        profile.outOfOrder(),
                        profile.behindMs(),
                        profile.arrivalLagMs()))),
            spreads("By source", profile.sources().size() > 1 ? profile.sources() : List.of()),
            spreads("By lane", profile.lanes().size() > 1 ? profile.lanes() : List.of()),
            spreads("By value", profile.by()),
            new Table(
                "What each setting would do (* is recommended)",
                List.of(
                    "delay",
                    "lateness",
                    "late",
                    "of " + of,
                    "too late",
                    "of " + of,
                    "worst window",
                    "first answer",
                    "final answer",
                    "windows held"),
                candidates))
        .filter(table -> !table.rows().isEmpty())
        .toList();
  }

  private static String misstatement(Profile.Candidate chosen, String units) {
    BigDecimal atFirst = chosen.lateAmount().add(chosen.tooLateAmount());
    if (atFirst.signum() == 0) {
      return units + ", no answer would have been misstated.";
    }
    return units
        + ", the first answers would have lacked "
        + Typeset.amount(atFirst, 0)
        + " in all."
        + (chosen.lateAmount().signum() == 0
            ? ""
            : " Of that, "
                + Typeset.amount(chosen.lateAmount(), 0)
                + " would have come in within "
                + correctedWithin(chosen)
                + ".")
        + (chosen.tooLateAmount().signum() == 0
            ? ""
            : " "
                + Typeset.amount(chosen.tooLateAmount(), 0)
                + " would have waited for a reconcile.");
  }

  private static Table misstatements(Profile profile, String of) {
    return new Table(
        "What each setting would have misstated, in " + of,
        List.of(
            "delay",
            "lateness",
            "first answers lack",
            "in the worst window",
            "corrected within",
            "left until a reconcile"),
        profile.candidates().stream()
            .map(
                one ->
                    List.of(
                        Durations.format(one.watermarkDelayMs())
                            + (one.equals(profile.recommended()) ? " *" : ""),
                        Durations.format(one.allowedLatenessMs()),
                        Typeset.amount(one.lateAmount().add(one.tooLateAmount()), 0),
                        one.worstWindowAmount() == null
                            ? ""
                            : Typeset.amount(one.worstWindowAmount(), 0),
                        one.lateAmount().signum() == 0 ? "" : correctedWithin(one),
                        Typeset.amount(one.tooLateAmount(), 0)))
            .toList());
  }

  private static String correctedWithin(Profile.Candidate one) {
    return Durations.roughly(Math.max(0, one.finalAnswerMs() - one.firstAnswerMs()));
  }

  private static Table spreads(String title, List<Spread.Summary> summaries) {
    boolean hasArrival = summaries.stream().anyMatch(one -> one.arrivalLagMs() != null);
    List<String> headings =
        List.of(
            "",
            "events",
            "out of order",
            "p50",
            "p95",
            "p99",
            "max",
            "arrival lag p50",
            "arrival lag p99");
    return new Table(
        title,
        headings.subList(0, hasArrival ? 9 : 7),
        summaries.stream()
            .sorted(Comparator.comparingLong(one -> -one.behindMs().p99()))
            .limit(MOST_ROWS)
            .map(
                one ->
                    List.of(
                            one.name(),
                            Words.number(one.events()),
                            Words.percent((double) one.outOfOrder() / Math.max(1, one.events())),
                            Durations.roughly(one.behindMs().p50()),
                            Durations.roughly(one.behindMs().p95()),
                            Durations.roughly(one.behindMs().p99()),
                            Durations.roughly(one.behindMs().max()),
                            one.arrivalLagMs() == null
                                ? ""
                                : Durations.roughly(one.arrivalLagMs().p50()),
                            one.arrivalLagMs() == null
                                ? ""
                                : Durations.roughly(one.arrivalLagMs().p99()))
                        .subList(0, hasArrival ? 9 : 7))
            .toList());
  }

  public static String html(Profile profile, Optional<String> command) {
    HtmlPage page = new HtmlPage("How late is this data?");
    List<String> advice = profile.advice();
    page.element("p", "lead", advice.get(advice.size() - 1));
    Profile.Candidate chosen = profile.recommended();
    String of = Objects.requireNonNullElse(profile.valueField(), "events");
    if (chosen != null) {
      page.element(
          "p",
          "lead",
          misstatement(chosen, profile.valueField() == null ? "In events" : "In " + of));
    }
    advice.subList(0, advice.size() - 1).forEach(line -> page.element("p", "", line));
    profile.findings().forEach(finding -> page.element("p", "warn", finding));
    page.tiles(
        "events",
        Words.number(profile.events()),
        "out of order",
        Words.percent((double) profile.outOfOrder() / profile.events()),
        "behind, p95",
        Durations.roughly(profile.behindMs().p95()),
        "behind, p99",
        Durations.roughly(profile.behindMs().p99()),
        "behind, at most",
        Durations.roughly(profile.behindMs().max()));
    page.table(misstatements(profile, of), 2, false);
    page.element(
        "p",
        "note",
        "Amounts are added up without their signs over the whole log, so each is the most that the"
            + " answers could have been out by. * is recommended.");
    if (!profile.distribution().isEmpty()) {
      page.chart(
          "How far behind the out-of-order events were",
          Chart.bars(
              profile.distribution().keySet().stream().map(Durations::roughly).toList(),
              List.of(
                  new Chart.Series(
                      "events behind by up to this much",
                      Chart.BLUE,
                      profile.distribution().values().stream()
                          .mapToLong(Long::longValue)
                          .toArray()))));
    }

    long marked = chosen == null ? -1 : chosen.watermarkDelayMs() + chosen.allowedLatenessMs();
    NavigableMap<Long, Double> curve = profile.missingByWait();
    long whole =
        curve.keySet().stream()
            .filter(wait -> requireNonNull(curve.get(wait)) == 0)
            .findFirst()
            .orElse(curve.lastKey());
    List<Long> waits = new ArrayList<>();
    for (long wait : curve.keySet()) {
      // Each point is well beyond the last, which spaces them about as a logarithmic scale would.
      if (wait == marked
          || waits.isEmpty()
          || (wait >= 1.9 * waits.get(waits.size() - 1) && waits.get(waits.size() - 1) < whole)) {
        waits.add(wait);
      }
    }
    page.chart(
        "How much of "
            + Objects.requireNonNullElse(profile.valueField(), "the events")
            + " is counted, against the wait after a window ends",
        Chart.completeness(
            waits.stream().map(Durations::roughly).toList(),
            waits.stream().map(curve::get).toList(),
            waits.indexOf(marked)));
    tables(profile).forEach(page::table);
    command.ifPresent(
        text -> {
          page.element("h2", "", "To run it");
          page.element("pre", "", text);
        });
    return page.html();
  }
}
