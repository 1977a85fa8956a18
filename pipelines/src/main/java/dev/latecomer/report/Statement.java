package dev.latecomer.report;

import dev.latecomer.html.HtmlPage;
import dev.latecomer.html.Table;
import dev.latecomer.measure.Measure;
import dev.latecomer.row.Cell;
import dev.latecomer.row.Difference;
import dev.latecomer.row.Span;
import dev.latecomer.store.JobFolder;
import java.io.IOException;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.BiFunction;

/**
 * The part of a report that is about money: the figure that was reported, the present one, and what
 * lies between them.
 */
final class Statement {
  private final JobFolder folder;
  private final Request request;
  private final Typeset typeset;
  private final Baseline baseline;
  private final Accounts accounts;

  /** One for each sum, and then the count. */
  private final List<Amounts> columns = new ArrayList<>();

  private final Amounts lead;

  Statement(JobFolder folder, Request request) throws IOException {
    this.folder = folder;
    this.request = request;
    typeset = new Typeset(folder.zone());
    baseline = Baseline.of(folder, request);
    accounts = new Accounts(folder, request);
    baseline.read(request.rows(), accounts);
    List<Measure> sums = folder.job().columns().sums();
    Difference all =
        accounts
            .all()
            .map(rows -> rows.move().plus(rows.pending()))
            .orElse(Difference.none(folder.job().columns()));
    for (int i = 0; i <= sums.size(); i++) {
      columns.add(
          new Amounts(
              sums, i, Amounts.valueOf(all, i).scale(), i == 0 ? request.currency() : null));
    }
    lead = columns.get(0);
  }

  private Optional<Figures> total() {
    return accounts.all().filter(all -> !accounts.overlap);
  }

  void addHeading(HtmlPage page) {
    List<String> only = new ArrayList<>();
    new TreeMap<>(request.choice().keys())
        .forEach(
            (field, values) ->
                only.add(
                    folder.job().columns().keyFields().get(field)
                        + " "
                        + String.join(" or ", new TreeSet<>(values))));
    page.facts(
        "Job", request.job(),
        "Period", accounts.all().map(this::periodOf).orElse("no rows"),
        "Only", String.join(", ", only),
        "Zone", folder.zone().equals(ZoneOffset.UTC) ? "UTC" : folder.zone().getId(),
        "Currency",
            request.currency() != null
                ? request.currency()
                : lead.sums().isEmpty() ? "" : "that of the field " + lead.unit(),
        "Commit", String.valueOf(folder.version()),
        "Prepared", typeset.moment(System.currentTimeMillis()),
        "Signed", baseline.signers());
    total()
        .ifPresentOrElse(
            total -> addLead(total, page),
            () ->
                page.lead(
                    accounts.all().isEmpty()
                        ? "There is no row to report."
                        : "These windows overlap, so they have no total. At most the latest 40 are"
                            + " shown."));
    if (accounts.all().filter(all -> !all.isFinal()).isPresent()) {
      page.note(
          "The present figure is not final, because some of its windows still take late records.");
    }
    baseline.addNotes(page);
  }

  private void addLead(Figures total, HtmlPage page) {
    String opening = lead.name() + " " + baseline.verb() + " ";
    if (baseline.label().isEmpty()) {
      page.lead(opening + lead.withCurrency(total.now()) + ". It is not signed.");
      page.tiles("now", lead.plain(total.now()), "pending", lead.signed(total.pending()));
      return;
    }
    Difference move = total.move();
    int sign = Amounts.lead(move).signum();
    page.lead(
        opening
            + lead.withCurrency(total.before())
            + (sign == 0
                ? ". It is the same now."
                : ". It now stands at "
                    + lead.withCurrency(total.now())
                    + ", which is "
                    + (sign > 0
                        ? lead.plain(move) + " more."
                        : lead.plain(move.negated()) + " less.")));
    page.tiles(
        baseline.label().orElseThrow(),
        lead.plain(total.before()),
        "now",
        lead.plain(total.now()),
        "difference",
        lead.signed(move),
        "pending",
        lead.signed(total.pending()));
  }

  void addTables(HtmlPage page) throws IOException {
    total().ifPresent(total -> addBridge(total, page));
    if (!accounts.overlap) {
      // A period with no row of its own may still have taken in corrections.
      Difference none = Difference.none(folder.job().columns());
      baseline.addPostings(
          total().map(Figures::before).orElse(none),
          total().map(Figures::move).orElse(none),
          lead,
          page);
    }
    accounts.all().ifPresent(all -> addPending(all, page));
    page.table(accounts.moves.table(baseline, this::nameOf, lead), 3, false);
    List<Figures> periods = accounts.periods.all();
    for (Amounts amounts : columns.subList(0, Math.max(1, columns.size() - 1))) {
      if (periods.size() > 1
          || accounts.overlap
          || (baseline.label().isEmpty() && amounts.index() > 0)) {
        addFigures(
            "period",
            periods.stream().map(period -> Map.entry(periodOf(period), period)).toList(),
            amounts,
            page);
      }
    }
    if (accounts.byKey.size() > Accounts.MOST_KEYS) {
      page.note(
          "There are more than "
              + Accounts.MOST_KEYS
              + " keys, so they are not listed. Choose some with --key, or roll them up with"
              + " --by.");
    } else if (accounts.byKey.size() > 1 && !accounts.overlap) {
      addFigures(
          accounts.keyFields().isEmpty() ? "source" : String.join(", ", accounts.keyFields()),
          List.copyOf(accounts.byKey.entrySet()),
          lead,
          page);
    }
  }

  private void addBridge(Figures total, HtmlPage page) {
    if (baseline.label().isEmpty()) {
      return;
    }
    Map<String, Difference> moves = new LinkedHashMap<>();
    accounts.causes.forEach((cause, part) -> moves.put(Typeset.cause(cause), part));
    Difference unexplained = moves.values().stream().reduce(total.move(), Difference::minus);
    if (unexplained.changesAnything()) {
      page.warn("The stored adjustments do not lead to the present figure. Run latecomer verify.");
      moves.put("Unexplained", unexplained);
    }
    String label = baseline.label().orElseThrow();
    List<Map.Entry<String, Difference>> lines = new ArrayList<>();
    lines.add(
        Map.entry(Character.toUpperCase(label.charAt(0)) + label.substring(1), total.before()));
    lines.addAll(moves.entrySet());
    lines.add(Map.entry("Now", total.now()));
    BiFunction<Amounts, Map.Entry<String, Difference>, String> text =
        (amounts, line) ->
            moves.containsKey(line.getKey())
                ? amounts.signed(line.getValue())
                : amounts.plain(line.getValue());
    var table = Table.of("The bridge, by cause", lines).with("", Map.Entry::getKey);
    columns.forEach(amounts -> table.with(amounts.unit(), line -> text.apply(amounts, line)));
    page.section(
        "pair",
        () -> {
          page.section("", () -> page.table(table.table(), 1, true));
          if (!moves.isEmpty()) {
            page.section(
                "",
                () ->
                    page.chart(
                        "As a waterfall",
                        new Waterfall(
                            lines.stream()
                                .map(
                                    line ->
                                        new Waterfall.Bar(
                                            line.getKey(),
                                            Amounts.lead(line.getValue()),
                                            text.apply(lead, line)))
                                .toList())));
          }
        });
  }

  private void addPending(Figures all, HtmlPage page) {
    List<List<String>> lines = accounts.pending.lines(all.pending(), this::nameOf, lead);
    if (lines.isEmpty() && !all.pending().changesAnything()) {
      page.element("h2", "", "Pending");
      page.element("p", "", "No too-late record is waiting to change these figures.");
      return;
    }
    if (!accounts.overlap) {
      lines.add(List.of("What reconciling would change", lead.signed(all.pending())));
    }
    page.table(
        new Table("Pending", List.of("row", "record", "state", lead.unit()), lines),
        3,
        !accounts.overlap);
  }

  private void addFigures(
      String by, List<Map.Entry<String, Figures>> parts, Amounts amounts, HtmlPage page) {
    List<Map.Entry<String, Figures>> rows = new ArrayList<>(parts);
    total().ifPresent(total -> rows.add(Map.entry("Total", total)));
    var table = Table.of(amounts.name() + " by " + by, rows).with(by, Map.Entry::getKey);
    baseline
        .label()
        .ifPresent(label -> table.with(label, row -> amounts.plain(row.getValue().before())));
    table.with("now", row -> amounts.plain(row.getValue().now()));
    baseline
        .label()
        .ifPresent(label -> table.with("difference", row -> amounts.signed(row.getValue().move())));
    table.with("pending", row -> amounts.signed(row.getValue().pending()));
    page.table(table.table(), 1, total().isPresent());
  }

  private String nameOf(Cell row) {
    return accounts.nameOf(row) + ", " + nameOf(row.window());
  }

  /** A roll-up's window is not called a month if only a part of that month is on the page. */
  private String nameOf(Span window) {
    Span all = accounts.all().orElseThrow().window();
    return typeset.period(Math.max(window.start(), all.start()), Math.min(window.end(), all.end()));
  }

  private String periodOf(Figures period) {

    return nameOf(period.window())
        + (period.window().end() > folder.cutShortAfter() ? " (cut short by the input's end)" : "");
  }
}
