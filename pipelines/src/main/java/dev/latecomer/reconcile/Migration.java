package dev.latecomer.reconcile;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Maps;
import dev.latecomer.config.JobSpec;
import dev.latecomer.config.SourceSpec;
import dev.latecomer.connector.Input;
import dev.latecomer.connector.file.Deliveries;
import dev.latecomer.connector.file.InputFiles;
import dev.latecomer.connector.file.KnownFiles;
import dev.latecomer.connector.file.PresentFiles;
import dev.latecomer.connector.file.Repeats;
import dev.latecomer.format.Reading;
import dev.latecomer.format.file.InputFile;
import dev.latecomer.job.JobRun;
import dev.latecomer.lane.SourceContext;
import dev.latecomer.problem.UserError;
import dev.latecomer.problem.Words;
import dev.latecomer.row.AuditRecord;
import dev.latecomer.row.Decision;
import dev.latecomer.row.Reason;
import dev.latecomer.row.Resolution;
import dev.latecomer.store.JobFolder;
import dev.latecomer.store.Manifest;
import dev.latecomer.store.MigrationNote;
import dev.latecomer.store.Replacements;
import dev.latecomer.store.SourcePlan;
import dev.latecomer.store.Withheld;
import dev.latecomer.store.audit.Audit;
import dev.latecomer.store.lookup.LookupProgress;
import dev.latecomer.store.lookup.StoredTables;
import dev.latecomer.store.progress.Journal;
import dev.latecomer.store.progress.SourceFiles;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;

/**
 * Sets a new job up to read all that an old one has read, in the same order, and to withhold what
 * that one did.
 */
public final class Migration implements JobRun.Seed {
  private static final int MOST_WITHHELD = 100_000;

  private final JobFolder old;
  private final JobSpec job;
  private final CarriedCloses closes;

  /**
   * For each source, the old job's files as they are found now, by their old names and in their old
   * order.
   */
  private final Map<String, Map<String, InputFile>> files = new HashMap<>();

  private final List<Audit.Entry> entries = new ArrayList<>();
  private final Map<String, List<String>> tableFiles;

  /** Throws {@link UserError} if some of the old job's input is gone. */
  public Migration(JobFolder old, JobSpec job) throws IOException {
    this.old = old;
    this.job = job;
    this.closes = new CarriedCloses(old, job);
    this.tableFiles =
        Map.copyOf(
            Maps.transformValues(new StoredTables(old).progress(), LookupProgress::filesWithRows));
    for (SourceSpec source : job.sources()) {
      if (source.isFiles()) {
        files.put(source.name(), locate(source));
      }
    }
    Replacements replacements = new Replacements(old);
    Audit.read(
        old,
        entry -> {
          AuditRecord record = entry.record();
          if ((record.reason() == Reason.FUTURE || CarriedResolutions.isByHand(entry))
              && !replacements.covers(record.source(), record.laneIndex(), record.sequence())) {
            entries.add(entry);
          }
          if (entries.size() > MOST_WITHHELD) {
            throw new UserError(
                "the job has more than "
                    + Words.number(MOST_WITHHELD)
                    + " records that are dated in the future or were resolved by hand, which is the"
                    + " most that can be carried over; leave them out with --where, and run the new"
                    + " job afresh");
          }
        });
  }

  private Map<String, InputFile> locate(SourceSpec source) throws IOException {
    SourceFiles read = SourceFiles.of(old, source.name());
    List<InputFile> known = read.all();
    Map<String, InputFile> corrections = read.corrections();
    PresentFiles present = new PresentFiles(InputFiles.match(source.input()));
    List<InputFile> met = new ArrayList<>(known);
    for (SourceContext before : SourceContext.allOf(old)) {
      if (before.source().name().equals(source.name())) {
        met.addAll(KnownFiles.skipped(before.input()));
      }
    }
    Map<String, InputFile> found = new LinkedHashMap<>();
    List<String> missing = new ArrayList<>();
    for (InputFile first : known) {
      InputFile file = first;
      while (corrections.containsKey(file.name())) {
        file = corrections.get(file.name());
      }
      InputFile wanted = file;
      if (!found.containsKey(wanted.name())) {
        present
            .withRecordsOf(wanted, met)
            .ifPresentOrElse(
                other -> found.put(wanted.name(), other), () -> missing.add(wanted.name()));
      }
    }
    if (!missing.isEmpty()) {
      throw new UserError(
          "the old job read "
              + Words.harmless(Words.some(missing))
              + ", which "
              + source.input()
              + " no longer has with that content; put "
              + (missing.size() == 1 ? "it" : "them")
              + " back, or give an --input that takes in the archive too. Nothing was changed");
    }
    return found;
  }

  @Override
  public Manifest adapt(Manifest surveyed) throws IOException {
    List<SourcePlan> plans = new ArrayList<>();
    for (SourcePlan plan : surveyed.sources()) {
      plans.add(fromOldOffsets(plan).withholding(withheld(plan.name())));
    }
    return surveyed.with(plans);
  }

  /** A log is read from where the old job began, unless {@code startAt} differs. */
  private SourcePlan fromOldOffsets(SourcePlan plan) throws IOException {
    SourceSpec source = job.source(plan.name());
    int index = old.job().indexOf(plan.name());
    if (plan.log() == null
        || index < 0
        || !old.job().sources().get(index).input().equals(source.input())
        || !requireNonNull(old.job().sources().get(index).stream())
            .startAt()
            .equals(requireNonNull(source.stream()).startAt())) {
      return plan;
    }
    Input input = new Input(source, old.manifest().sources().get(index), old.root());
    return input
        .connector()
        .startingAs(input, plan)
        .orElseThrow(
            () ->
                new UserError(
                    "retention has removed records of "
                        + source.input()
                        + " that the old job read; give a later --startAt to recompute only from"
                        + " there. Nothing was changed"));
  }

  private List<Withheld> withheld(String source) {
    Set<Withheld> withheld = new LinkedHashSet<>();
    for (Audit.Entry entry : entries) {
      AuditRecord record = entry.record();
      if (!record.source().equals(source)) {
        continue;
      }
      String lane = laneOf(record);
      Integer hash = CarriedResolutions.hashOf(record);
      // Today's clock would no longer find it in the future, and it would drag the watermark along.
      if (record.reason() == Reason.FUTURE
          && record.eventTime() != null
          && old.job().source(source).maxFutureSkew().equals(job.source(source).maxFutureSkew())) {
        withheld.add(
            new Withheld(lane, record.position(), hash, record.eventTime().toEpochMilli()));
      }
      if (entry.resolution() != null
          && entry.resolution().outcome() == Resolution.Outcome.DISMISSED) {
        withheld.add(new Withheld(lane, record.position(), hash, null));
      }
    }
    return List.copyOf(withheld);
  }

  @Override
  public List<String> tableFiles(String lookup) {
    return tableFiles.getOrDefault(lookup, List.of());
  }

  @Override
  public void plant(JobFolder folder) throws IOException {
    new MigrationNote(nameOf(old.root()), false, Set.of(), Map.of()).write(folder.storage());
    for (SourceSpec source : job.sources()) {
      // With an arrival field they are all sorted together, whatever their order.
      if (source.isIncremental() && source.isFiles() && source.fields().arrival() == null) {
        List<InputFile> admitted = Deliveries.first(source).admitAll(withOldEncodings(source));
        Repeats repeats =
            new Repeats(
                source, folder.manifest().sources().get(job.indexOf(source.name())).formats());
        List<Decision> inOrder = new ArrayList<>();
        for (InputFile file : repeats.sift(admitted).taken()) {
          InputFile known = file.fingerprinted(Long.MAX_VALUE);
          inOrder.add(
              new Decision(Decision.Kind.NEXT_FILE, source.name(), 0, inOrder.size(), 0, known));
        }
        new Journal(folder.storage()).write(inOrder);
      }
    }
  }

  /**
   * The old job may have changed its encoding between files, and has only the last as an option.
   */
  private List<InputFile> withOldEncodings(SourceSpec source) throws IOException {
    Map<String, Reading> readings = new HashMap<>();
    for (CorrectedFile.Known known : CorrectedFile.allOf(old)) {
      SourceSpec before = known.source().source();
      Reading reading = known.file().reading();
      if (reading != null
          && before.name().equals(source.name())
          && Objects.equals(before.format().encoding(), source.format().encoding())) {
        readings.put(CorrectedFile.baseName(known.file()), reading);
      }
    }
    return requireNonNull(files.get(source.name())).values().stream()
        .distinct()
        .map(file -> Optional.ofNullable(readings.get(file.name())).map(file::with).orElse(file))
        .toList();
  }

  /**
   * Brings over the closes, and resolves the new job's audit records as the old job's were by hand.
   */
  public CarriedResolutions.Report carryOver(JobFolder folder, Reconciler reconciler)
      throws IOException {
    CarriedResolutions resolutions = new CarriedResolutions(closes.addTo(folder));
    entries.stream()
        .filter(CarriedResolutions::isByHand)
        .forEach(entry -> resolutions.add(entry, laneOf(entry.record())));
    return resolutions.apply(reconciler, nameOf(old.root()));
  }

  /** The same for every way to write a folder's path. */
  static String nameOf(String root) {
    return InputFiles.absolute(root).replaceFirst("/+$", "");
  }

  private String laneOf(AuditRecord record) {
    InputFile now = files.getOrDefault(record.source(), Map.of()).get(record.lane());
    return now == null ? record.lane() : now.name();
  }
}
