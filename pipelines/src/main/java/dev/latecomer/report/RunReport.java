package dev.latecomer.report;

import static java.util.Objects.requireNonNull;

import dev.latecomer.columnar.Keys;
import dev.latecomer.ledger.Ledger;
import dev.latecomer.ledger.Verifier;
import dev.latecomer.measure.Measure;
import dev.latecomer.measure.Totals;
import dev.latecomer.problem.Words;
import dev.latecomer.row.AuditRecord;
import dev.latecomer.row.Reason;
import dev.latecomer.row.ResultRow;
import dev.latecomer.store.JobFolder;
import dev.latecomer.store.audit.Audit;
import dev.latecomer.store.result.Results;
import java.io.IOException;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.PriorityQueue;
import org.jspecify.annotations.Nullable;

/** A page about a job's folder, whose size does not grow with the job's. */
public final class RunReport {
  private static final int SHOWN = 12;
  private static final int MOST_KEYS = 100_000;
  private static final List<Reason> REASONS = List.of(Reason.values());

  private final JobFolder folder;

  private final LaneTotals lanes;
  private final TimeBuckets life = new TimeBuckets(4);
  private final TimeBuckets reasons = new TimeBuckets(REASONS.size());
  private final Map<String, Long> tooLateByKey = new HashMap<>();
  private final PriorityQueue<Results.Answer> mostChanged =
      new PriorityQueue<>(Comparator.comparingLong(RunReport::change));

  private RunReport(JobFolder folder) throws IOException {
    this.lanes = new LaneTotals(folder);
    this.folder = folder;
  }

  public static String html(JobFolder folder) throws IOException {
    RunReport report = new RunReport(folder);
    Ledger ledger = Verifier.verify(folder);
    new Results(folder).current(report::add);
    Audit.read(folder, report::add);
    return report.page(ledger);
  }

  private void add(Results.Answer answer) {
    ResultRow row = answer.row();
    long onTime =
        row.onTime() == null ? row.totals().count() - row.lateCount() : row.onTime().count();
    life.add(row.start(), 0, onTime);
    life.add(row.start(), 1, row.lateCount());
    life.add(row.start(), 2, row.totals().count() - onTime - row.lateCount());
    if (row.isFinal() && change(answer) > 0) {
      mostChanged.add(answer);
      if (mostChanged.size() > SHOWN) {
        mostChanged.remove();
      }
    }
  }

  private static long change(Results.Answer answer) {
    return answer.pendingCount()
        + answer.row().totals().count()
        - requireNonNull(answer.row().onTime()).count();
  }

  private void add(Audit.Entry entry) {
    AuditRecord record = entry.record();
    lanes.add(record);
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

  private String page(Ledger ledger) {
    HtmlPage page = new HtmlPage("What happened to every record");
    page.element(
        "p",
        ledger.balanced() ? "lead" : "warn",
        (ledger.balanced() ? "The ledger balances: " : "The ledger does not balance: ")
            + ledger.equation()
            + "."
            + (ledger.complete() ? "" : " The input has not ended."));
    ledger.gaps().forEach(gap -> page.element("p", "warn", gap));
    List<String> tiles =
        new ArrayList<>(
            List.of(
                "read",
                Words.number(ledger.read()),
                "on time",
                Words.number(ledger.onTime()),
                "late, counted",
                Words.number(ledger.late()),
                "too late",
                Words.number(ledger.tooLate()),
                "since reconciled",
                Words.number(ledger.reconciled()),
                "otherwise audited",
                Words.number(ledger.future() + ledger.duplicate() + ledger.unreadable())));
    if (ledger.filtered() > 0) {
      tiles.addAll(List.of("filtered", Words.number(ledger.filtered())));
    }
    page.tiles(tiles.toArray(String[]::new));
    if (!life.isEmpty()) {
      page.chart(
          "Events by window start (UTC), from on time to reconciled",
          life.chart(
              List.of("on time", "late", "reconciled", "pending"),
              List.of(Chart.BLUE, Chart.AMBER, Chart.GREEN, Chart.RED)));
    }
    if (!reasons.isEmpty()) {
      page.chart(
          "Audit records by the watermark at which they came (UTC)",
          reasons.chart(
              REASONS.stream().map(Reason::toString).toList(),
              List.of(Chart.RED, Chart.AMBER, Chart.BLUE, Chart.GREY)));
    }
    addTables(page);
    return page.html();
  }

  private void addTables(HtmlPage page) {
    List<Measure> aggregates = folder.job().columns().aggregates();
    page.table(
        new Table(
            "The results that changed most: "
                + (aggregates.isEmpty() ? "count" : aggregates.get(0).column()),
            List.of(
                "key",
                "window start",
                "on time",
                "before the last reconcile",
                "now",
                "pending events"),
            mostChanged.stream()
                .sorted(Comparator.comparingLong(RunReport::change).reversed())
                .map(
                    answer ->
                        List.of(
                            name(answer.row().key()),
                            Instant.ofEpochMilli(answer.row().start()).toString(),
                            figure(answer.row().onTime()),
                            answer.row().restatement() == null
                                ? ""
                                : figure(answer.row().restatement().previous()),
                            figure(answer.row().totals()),
                            Words.number(answer.pendingCount())))
                .toList()));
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

  private String figure(@Nullable Totals given) {
    Totals totals = given == null ? new Totals(folder.job().columns().aggregates()) : given;
    return folder.job().columns().aggregates().isEmpty()
        ? Words.number(totals.count())
        : Optional.ofNullable(totals.printed(0))
            .map(
                value ->
                    value instanceof BigDecimal number ? number.toPlainString() : value.toString())
            .orElse("none");
  }
}
