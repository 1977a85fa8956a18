package dev.latecomer.report;

import static java.util.Objects.requireNonNull;

import dev.latecomer.columnar.Keys;
import dev.latecomer.config.JobOption;
import dev.latecomer.config.JobSpec;
import dev.latecomer.config.LookupSpec;
import dev.latecomer.config.Settings;
import dev.latecomer.config.SettingsChange;
import dev.latecomer.expression.ComputedFields;
import dev.latecomer.html.HtmlPage;
import dev.latecomer.html.Table;
import dev.latecomer.ledger.Ledger;
import dev.latecomer.ledger.Verifier;
import dev.latecomer.problem.Words;
import dev.latecomer.row.AuditRecord;
import dev.latecomer.row.Reason;
import dev.latecomer.row.ResultRow;
import dev.latecomer.store.JobFolder;
import dev.latecomer.store.Replacements;
import dev.latecomer.store.audit.Audit;
import dev.latecomer.store.result.Results;
import dev.latecomer.store.transaction.LastReconcile;
import java.io.IOException;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.stream.Stream;

/** A page about a job's folder, whose size does not grow with the job's. */
public final class RunReport {
  private static final int SHOWN = 12;
  private static final int MOST_KEYS = 100_000;
  private static final List<Reason> REASONS =
      List.of(
          Reason.TOO_LATE, Reason.FUTURE, Reason.DUPLICATE, Reason.UNREADABLE, Reason.UNMATCHED);

  private static final Set<JobOption> SETTINGS =
      EnumSet.of(
          JobOption.INPUT,
          JobOption.TIME_FIELD,
          JobOption.ARRIVAL_FIELD,
          JobOption.KEY_FIELD,
          JobOption.ID_FIELD,
          JobOption.VERSION_FIELD,
          JobOption.ID_WITHIN,
          JobOption.WHERE,
          JobOption.REQUIRED_FIELDS,
          JobOption.AGGREGATE,
          JobOption.VALUE_FIELD,
          JobOption.WINDOW,
          JobOption.SLIDE,
          JobOption.WINDOW_OFFSET,
          JobOption.SESSION_GAP,
          JobOption.MAX_SESSION_LENGTH,
          JobOption.WATERMARK_DELAY,
          JobOption.MIN_WATERMARK_DELAY,
          JobOption.MAX_WATERMARK_DELAY,
          JobOption.ALLOWED_LATENESS,
          JobOption.IDLE_TIMEOUT);

  private final JobFolder folder;

  private final LaneTotals lanes;
  private final TimeBuckets life = new TimeBuckets(4);
  private final TimeBuckets reasons = new TimeBuckets(REASONS.size());
  private final Map<String, Long> tooLateByKey = new HashMap<>();
  private final Statement statement;
  private final Outlook outlook;
  private long unresolved;
  private long unmatched;

  private RunReport(JobFolder folder, Request request) throws IOException {
    this.lanes = new LaneTotals(folder);
    this.statement = new Statement(folder, request);
    this.folder = folder;
    this.outlook = new Outlook(folder, request.choice());
  }

  /** The choice holds for the figures. The ledger and the audit are those of the whole job. */
  public static String html(JobFolder folder, Request request) throws IOException {
    RunReport report = new RunReport(folder, request);
    Ledger ledger = Verifier.verifyWithCloses(folder, false);
    new Results(folder).newest(report::add);
    Audit.read(folder, report::add);
    return report.page(request.title() == null ? request.job() : request.title(), ledger);
  }

  private void add(ResultRow row) {
    long onTime =
        Math.min(
            row.totals().count() - row.lateCount(),
            (row.onTime() == null ? row.totals() : row.onTime()).count());
    life.add(row.start(), 0, onTime);
    life.add(row.start(), 1, row.lateCount());
    life.add(row.start(), 2, row.totals().count() - onTime - row.lateCount());
  }

  private void add(Audit.Entry entry) {
    AuditRecord record = entry.record();
    lanes.add(record);
    if (entry.isPending() && record.reason() == Reason.UNMATCHED) {
      unmatched++;
    } else if (entry.isPending() && (record.reason() != Reason.TOO_LATE || entry.isConflict())) {
      unresolved++;
    }
    if (record.watermark() != null) {
      reasons.add(
          record.watermark().toEpochMilli() / 1000 * 1000, REASONS.indexOf(record.reason()), 1);
    }
    if (record.reason() == Reason.TOO_LATE && !record.isRemoved()) {
      if (entry.isPending()) {
        life.add(requireNonNull(record.windowStart()).toEpochMilli(), 3, 1);
      }
      tooLateByKey.merge(Audit.keyIn(folder.job().columns(), record), 1L, Long::sum);
      // Past the limit the rarest keys are forgotten, which cannot hide a frequent one.
      for (long floor = 1; tooLateByKey.size() > MOST_KEYS; floor *= 2) {
        long rare = floor;
        tooLateByKey.values().removeIf(count -> count <= rare);
      }
    }
  }

  private String page(String title, Ledger ledger) throws IOException {
    HtmlPage page = new HtmlPage(title);
    statement.addHeading(page);
    addWarnings(ledger, page);
    statement.addTables(page);
    addLedger(ledger, page);
    page.table(settings(new Typeset(folder.zone())), 2, false);
    page.signatures("Prepared by", "Approved by", "Date");
    if (outlook.isOpen()) {
      page.section(
          "unprinted",
          () -> {
            page.element("h1", "part", "What is still to come");
            page.note(
                "The bands are estimates, and are in no figure above. This part is not printed.");
            outlook.addTo(page);
          });
    }
    page.section("unprinted", () -> addArrivals(page));
    return page.html();
  }

  private void addWarnings(Ledger ledger, HtmlPage page) {
    if (!ledger.balanced()) {
      page.warn("The ledger does not balance, so these figures cannot be relied on.");
    }
    ledger.gaps().forEach(page::warn);
    if (unresolved > 0) {
      page.warn(
          "In no figure here, and waiting for a decision: "
              + Words.count(unresolved, "record")
              + " that cannot be read, are dated in the future, or conflict with a counted one.");
    }
    if (unmatched > 0) {
      page.warn(
          "Not counted yet in the whole job, for want of a lookup table's row: "
              + Words.count(unmatched, "record")
              + ".");
    }
    ledger.caveats().forEach(page::note);
    new Replacements(folder).warning().ifPresent(warning -> page.warn(warning + "."));
  }

  /** Those that decide what is counted. A sink's address and a client's properties are left out. */
  private Table settings(Typeset typeset) throws IOException {
    List<List<String>> rows = new ArrayList<>();
    Settings options = folder.manifest().options();
    BiConsumer<String, Map<String, String>> add =
        (prefix, values) ->
            new TreeMap<>(values)
                .forEach(
                    (name, value) -> {
                      if (!value.isEmpty()
                          && (name.startsWith(ComputedFields.PREFIX)
                              || name.startsWith(LookupSpec.PREFIX)
                              || JobOption.named(name).filter(SETTINGS::contains).isPresent())) {
                        rows.add(List.of(prefix + name, value));
                      }
                    });
    add.accept("", options.values());
    options.sources().forEach((name, own) -> add.accept(name + ": ", own));
    for (SettingsChange change : folder.manifest().changes()) {
      rows.add(List.of("settings changed", typeset.moment(change.at().toEpochMilli())));
    }
    rows.add(
        List.of(
            "last reconciled",
            LastReconcile.read(folder.storage())
                .map(last -> typeset.moment(last.at().toEpochMilli()))
                .orElse("never")));
    return new Table("Settings", List.of("setting", "value"), rows);
  }

  private void addLedger(Ledger ledger, HtmlPage page) {
    page.element("h2", "", "The ledger of the whole job");
    page.element(
        "p",
        ledger.balanced() ? "" : "warn",
        (ledger.balanced() ? "The ledger balances: " : "The ledger does not balance: ")
            + ledger.equation()
            + "."
            + (ledger.complete() ? "" : " The input has not ended.")
            + (ledger.pending() == 0
                ? ""
                : " Here a record is pending until its window is final, though it may be"
                    + " counted."));
    Map<String, Long> tiles = new LinkedHashMap<>();
    tiles.put("read", ledger.read());
    tiles.put("on time", ledger.onTime());
    tiles.put("late, counted", ledger.late());
    tiles.put("too late", ledger.tooLate());
    tiles.put("since reconciled", ledger.reconciled());
    tiles.put(
        "otherwise audited",
        ledger.future() + ledger.duplicate() + ledger.unreadable() + ledger.unmatched());
    if (ledger.pending() > 0) {
      tiles.put("not final", ledger.pending());
    }
    if (ledger.filtered() > 0) {
      tiles.put("filtered", ledger.filtered());
    }
    if (ledger.replaced() > 0) {
      tiles.put("replaced", ledger.replaced());
    }
    page.section(
        "unprinted",
        () ->
            page.tiles(
                tiles.entrySet().stream()
                    .flatMap(tile -> Stream.of(tile.getKey(), Words.number(tile.getValue())))
                    .toArray(String[]::new)));
  }

  private void addArrivals(HtmlPage page) {
    page.element("h1", "part", "How the records came");
    page.note("This part is about the whole job, and is not printed.");
    if (!life.isEmpty()) {
      page.chart(
          "Events by window start, from on time to reconciled",
          life.chart(
              folder.zone(),
              List.of("on time", "late", "reconciled", "pending"),
              List.of(Chart.BLUE, Chart.AMBER, Chart.GREEN, Chart.RED)));
    }
    if (!reasons.isEmpty()) {
      page.chart(
          "Audit records by the watermark at which they came",
          reasons.chart(
              folder.zone(),
              reasonsOf(folder.job()).stream().map(Reason::toString).toList(),
              List.of(Chart.RED, Chart.AMBER, Chart.BLUE, Chart.GREY, Chart.GREEN)));
    }
    page.table(
        new Table(
            "Keys with the most too-late events",
            List.of("key", "too late"),
            tooLateByKey.entrySet().stream()
                .sorted(Map.Entry.<String, Long>comparingByValue().reversed())
                .limit(SHOWN)
                .map(key -> List.of(name(key.getKey()), Words.number(key.getValue())))
                .toList()));
    page.table(lanes.table(SHOWN));
  }

  private String name(String key) {
    int fields = folder.job().columns().keyFields().size();
    return fields == 0
        ? "(all)"
        : key.isEmpty() ? "(empty)" : String.join(", ", Keys.split(key, fields));
  }

  static List<Reason> reasonsOf(JobSpec job) {
    return REASONS.subList(0, REASONS.size() - (job.hasLookups() ? 0 : 1));
  }
}
