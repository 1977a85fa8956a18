package dev.latecomer.report;

import dev.latecomer.html.HtmlPage;
import dev.latecomer.html.Table;
import dev.latecomer.problem.UserError;
import dev.latecomer.problem.Words;
import dev.latecomer.row.Cause;
import dev.latecomer.row.Cell;
import dev.latecomer.row.Difference;
import dev.latecomer.row.KeptEvent;
import dev.latecomer.store.JobFolder;
import dev.latecomer.store.event.LateRecords;
import dev.latecomer.store.event.Versions;
import dev.latecomer.store.result.Results;
import dev.latecomer.store.result.RowChoice;
import dev.latecomer.store.signed.Close;
import dev.latecomer.store.signed.Signed;
import dev.latecomer.story.Step;
import dev.latecomer.story.Stories;
import dev.latecomer.story.Story;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.BiConsumer;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.apache.commons.io.function.IOBiConsumer;
import org.jspecify.annotations.Nullable;

/** The signed rows of one close, or of a range of time. */
final class SignedBaseline implements Baseline {
  private final JobFolder folder;
  private final Signed signed;
  private final RowChoice asked;

  /** Null if a range alone chooses the rows. */
  private final @Nullable Close only;

  private final Set<Close> closes = new TreeSet<>(Comparator.comparing(Close::through));

  /** What these closes took in, and from which periods. */
  private final Map<Cause, Difference> takenIn = new EnumMap<>(Cause.class);

  private final Map<Cause, Set<String>> takenFrom = new EnumMap<>(Cause.class);

  /** The moves of these rows that later closes took in. */
  private final Map<String, Difference> posted = new TreeMap<>();

  /** The moves of earlier periods that no close has taken in. */
  private Difference earlier;

  private long unsignedRows;

  SignedBaseline(JobFolder folder, Signed signed, Request request) {
    this.folder = folder;
    this.signed = signed;
    this.asked = request.rows();
    this.earlier = Difference.none(folder.job().columns());
    boolean hasRange = asked.from() != RowChoice.ALL.from() || asked.to() != RowChoice.ALL.to();
    this.only =
        request.close() != null
            ? named(request.close(), signed.closes())
            : hasRange ? null : signed.last().orElseThrow();
    for (Close close : signed.closes()) {
      if (only == null
          ? asked.from() < close.through().toEpochMilli() && asked.to() > startOf(close)
          : close.equals(only)) {
        closes.add(close);
      }
    }
  }

  private static Close named(String name, List<Close> all) {
    List<String> latest = all.stream().skip(Math.max(0, all.size() - 6)).map(Close::name).toList();
    return all.stream()
        .filter(close -> close.name().equals(name))
        .findAny()
        .orElseThrow(
            () ->
                new UserError(
                    "--close: no close is named "
                        + Words.quote(name)
                        + "; give one such as "
                        + Words.harmless(Words.alternatives(latest))));
  }

  private long startOf(Close close) {
    int index = signed.closes().indexOf(close);
    return index == 0
        ? RowChoice.ALL.from()
        : signed.closes().get(index - 1).through().toEpochMilli();
  }

  private boolean takes(Cell row) {
    return asked.takes(row)
        && signed.closeOf(row).filter(close -> only == null || close.equals(only)).isPresent();
  }

  @Override
  public Optional<String> label() {
    return Optional.of("signed");
  }

  @Override
  public String verb() {
    return "was signed at";
  }

  @Override
  public void read(RowChoice rows, Accounts accounts) throws IOException {
    signed.rows(
        rows,
        row -> {
          if (takes(row.cell())) {
            closes.add(signed.closeOf(row.cell()).orElseThrow());
            accounts.addBefore(row.cell(), row.totals());
          }
        });
    new Results(folder, rows)
        .newest(
            row -> {
              if (takes(row.cell())) {
                accounts.addNow(row.cell(), row.totals());
              } else if (only == null) {
                unsignedRows++;
              }
            });
    Set<String> names = closes.stream().map(Close::name).collect(Collectors.toSet());
    signed.adjustments(
        rows.between(RowChoice.ALL.from(), rows.to()),
        null,
        one -> {
          if (takes(one.cell())) {
            accounts.addMove(one.cell(), one.cause(), one.difference());
            Optional.ofNullable(one.postedIn())
                .ifPresent(close -> posted.merge(close, one.difference(), Difference::plus));
          } else if (one.postedIn() == null
              && closes.stream().anyMatch(close -> close.covers(one.cell()))) {
            earlier = earlier.plus(one.difference());
          }
          if (one.postedIn() != null && names.contains(one.postedIn())) {
            takenIn.merge(one.cause(), one.difference(), Difference::plus);
            takenFrom
                .computeIfAbsent(one.cause(), first -> new TreeSet<>())
                .add(signed.closeOf(one.cell()).orElseThrow().name());
          }
        });
    changes(rows, true, this::takes, accounts::addPending);
  }

  @Override
  public void steps(RowChoice rows, Predicate<Cell> isWanted, BiConsumer<Cell, Step> visitor)
      throws IOException {
    Map<Close, Set<KeptEvent.Place>> later = new HashMap<>();
    changes(
        rows,
        false,
        isWanted.and(this::takes),
        (cell, row) -> {
          Close close = signed.closeOf(cell).orElseThrow();
          Set<KeptEvent.Place> places = later.get(close);
          if (places == null) {
            places = storedAfter(close, rows);
            later.put(close, places);
          }
          for (Step step : row.steps()) {
            // A migrated job reconciles again what the old one had reconciled before the close.
            boolean isLater =
                step.isReconciled()
                    ? !close.isCarried() && step.isAfter(close.at().toEpochMilli())
                    : places.contains(step.record().place());
            if (step.changesRow() && isLater) {
              visitor.accept(cell, step);
            }
          }
        });
  }

  /** A record's clock may be its arrival time, which does not say whether a close saw it. */
  private Set<KeptEvent.Place> storedAfter(Close close, RowChoice rows) throws IOException {
    Set<KeptEvent.Place> places = new HashSet<>();
    JobFolder commits = folder.since(close.commit());
    LateRecords.read(commits, rows, late -> places.add(late.record().place()));
    new Versions(commits)
        .superseded(
            note -> {
              if (note.by() != null && note.wasCounted() && note.reconciledAt() == null) {
                places.add(note.by().place());
              }
            });
    return places;
  }

  private void changes(
      RowChoice rows,
      boolean withPending,
      Predicate<Cell> isWanted,
      IOBiConsumer<Cell, Story.Change> visitor)
      throws IOException {
    new Stories(folder, rows)
        .read(
            withPending,
            story -> {
              for (Story.Change row : story.sinceClose()) {
                if (isWanted.test(story.cellOf(row))) {
                  visitor.accept(story.cellOf(row), row);
                }
              }
            });
  }

  @Override
  public String signers() {
    Typeset typeset = new Typeset(folder.zone());
    return closes.stream()
        .map(
            close ->
                "%s by %s, %s, on commit %d"
                    .formatted(
                        close.name(),
                        close.by(),
                        typeset.moment(close.at().toEpochMilli()),
                        close.commit()))
        .collect(Collectors.joining("; "));
  }

  @Override
  public void addNotes(HtmlPage page) {
    if (unsignedRows > 0) {
      page.warn(
          "Left out, because their period is not signed: "
              + Words.count(unsignedRows, "row")
              + ".");
    }
    for (Close close : closes) {
      if (!close.pending().isEmpty()) {
        page.note(
            "Left pending when "
                + close.name()
                + " was signed: "
                + String.join("; ", close.pending())
                + ".");
      }
    }
  }

  @Override
  public void addPostings(Difference figure, Difference move, Amounts amounts, HtmlPage page) {
    List<String> parts = new ArrayList<>();
    posted.forEach((close, part) -> parts.add(amounts.signed(part) + " was posted in " + close));
    Difference left = posted.values().stream().reduce(move, Difference::minus);
    if (left.changesAnything()) {
      parts.add(amounts.signed(left) + " will be posted in the next close");
    }
    if (!parts.isEmpty()) {
      page.element(
          "p", "", "The signed figure does not change: " + String.join(", and ", parts) + ".");
    }
    if (earlier.changesAnything()) {
      page.element(
          "p",
          "",
          "Earlier periods have moved by "
              + amounts.signed(earlier)
              + " since the last close, which the next will take in.");
    }
    if (takenIn.isEmpty()) {
      if (closes.stream().anyMatch(close -> startOf(close) != RowChoice.ALL.from())) {
        page.element("p", "", "Nothing was taken in from earlier periods.");
      }
      return;
    }
    List<List<String>> rows = new ArrayList<>();
    takenIn.forEach(
        (cause, part) ->
            rows.add(
                List.of(
                    Typeset.cause(cause),
                    Words.some(takenFrom.getOrDefault(cause, Set.of())),
                    amounts.signed(part))));
    Difference all = takenIn.values().stream().reduce(Difference::plus).orElseThrow();
    rows.add(List.of("Total", "", amounts.signed(all)));
    String names = Words.some(closes.stream().map(Close::name).toList());
    page.table(
        new Table(
            "Posted in " + names + " from earlier periods",
            List.of("cause", "period", amounts.unit()),
            rows),
        2,
        true);
    if (closes.stream()
        .allMatch(
            close ->
                asked.from() <= startOf(close) && asked.to() >= close.through().toEpochMilli())) {
      page.element(
          "p",
          "",
          "With the signed "
              + amounts.plain(figure)
              + ", that makes "
              + amounts.withCurrency(figure.plus(all))
              + " booked in "
              + names
              + ".");
    }
  }
}
