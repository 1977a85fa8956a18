package dev.latecomer.cli;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.MappingIterator;
import dev.latecomer.config.Columns;
import dev.latecomer.config.JobOption;
import dev.latecomer.config.Settings;
import dev.latecomer.config.StoredOptions;
import dev.latecomer.ledger.Verifier;
import dev.latecomer.lineage.Lineage;
import dev.latecomer.problem.Problems;
import dev.latecomer.problem.UserError;
import dev.latecomer.problem.Words;
import dev.latecomer.reconcile.CarriedResolutions;
import dev.latecomer.reconcile.Reconciler;
import dev.latecomer.reconcile.Request;
import dev.latecomer.row.Json;
import dev.latecomer.row.Reason;
import dev.latecomer.row.Resolution;
import dev.latecomer.row.ResultRow;
import dev.latecomer.row.ResultWriter;
import dev.latecomer.runner.RunnerOptions;
import dev.latecomer.runner.UnusedRunnerOptions;
import dev.latecomer.runner.WorkerPaths;
import dev.latecomer.store.JobFolder;
import dev.latecomer.store.Visitor;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.beam.sdk.io.FileSystems;
import org.apache.beam.sdk.options.PipelineOptions;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "reconcile",
    description = "Fold audited events back into corrected results, and print each restated row.",
    abbreviateSynopsis = true,
    modelTransformer = JobOptions.PassThrough.class,
    footer = {
      "",
      "It is safe to schedule, and to run beside the job. Beam's own options, such as --runner,"
          + " pass through."
    })
final class ReconcileCommand extends PrintingCommand {
  @Mixin private JobOptions runnerOptions;

  @Option(
      names = "--strategy",
      paramLabel = "NAME",
      description =
          "fold adds to the stored accumulators; replay recomputes the affected windows from the"
              + " source; backfill recomputes --from to --to, with any new files. Default: fold.")
  private Request.Strategy strategy = Request.Strategy.FOLD;

  @Option(names = "--dryRun", description = "Print the restatements, and change nothing.")
  private boolean dryRun;

  @Mixin private ChoiceOptions.Range range;

  @Option(
      names = "--lookback",
      paramLabel = "DURATION",
      description = "Leave windows that ended longer than this before the job's watermark.")
  private @Nullable Duration lookback;

  @Option(names = "--id", split = ",", paramLabel = "ID", description = "Only these audit records.")
  private Set<String> ids = new HashSet<>();

  @Option(
      names = "--reason",
      split = ",",
      paramLabel = "R",
      description = "Only records with this reason.")
  private Set<Reason> reasons = new HashSet<>();

  @Option(
      names = "--accept",
      description =
          "Count the chosen future-dated records at their own times, and conflicting duplicates in"
              + " the place of the counted ones.")
  private boolean accept;

  @Option(
      names = "--repair",
      paramLabel = "F.jsonl",
      description =
          "Count corrected versions of unreadable records: lines with id and record, as audit"
              + " --format=json prints them.")
  private @Nullable Path repairs;

  @Option(
      names = "--dismiss",
      paramLabel = "WHY",
      description = "Leave the chosen records uncounted for good, for this reason.")
  private @Nullable String dismissal;

  @Option(
      names = "--reread",
      paramLabel = "FILE",
      description =
          "Replace the records of a file that was delivered again with fixes, and restate their"
              + " windows.")
  private @Nullable String reread;

  @Option(
      names = "--retain",
      paramLabel = "DURATION",
      description =
          "Remove the originals of audit records that were resolved longer ago than this, and of"
              + " duplicates and late records whose window ended longer ago.")
  private @Nullable Duration retain;

  @Override
  public Integer call() throws IOException {
    Settings settings = runnerOptions.settings();
    Problems problems = new Problems();
    PipelineOptions runner = RunnerOptions.read(settings, problems);
    problems.throwIfAny();
    FileSystems.setDefaultPipelineOptions(runner);
    JobFolder folder = open(settings);
    checkRunner(settings, runner, folder);
    if (!folder.job().mode().resumes() && !folder.isFinished()) {
      throw new UserError(
          "the run in "
              + folder.root()
              + " has not reached the end of its input; wait for it, or run it again with"
              + " --overwrite");
    }
    List<String> changes = StoredOptions.contradictions(folder.manifest().options(), settings);
    if (!changes.isEmpty()) {
      throw new UserError(
          "reconcile works with the options that the job ran with, and in --config "
              + Words.harmless(String.join(", and ", changes))
              + "; give a file of runner options only, or run the job again");
    }
    Request request =
        new Request(
            strategy,
            ids,
            reasons,
            range.from(folder).orElse(null),
            range.to(folder).orElse(null),
            lookback,
            accept,
            repairs == null ? Map.of() : readRepairs(repairs),
            dismissal,
            reread);
    // A dry run changes nothing, so a catalog is not told of it.
    Settings stored = folder.manifest().options();
    Lineage lineage =
        new Lineage(
            dryRun
                ? stored.without(JobOption.LINEAGE_TO)
                : settings.get(JobOption.LINEAGE_TO).isPresent() ? settings : stored,
            "reconcile",
            folder.job(),
            folder.root(),
            this::say);
    return lineage.around(() -> reconcile(folder, request, settings, runner, lineage));
  }

  private int reconcile(
      JobFolder folder, Request request, Settings settings, PipelineOptions runner, Lineage lineage)
      throws IOException {
    Reconciler.Report report;
    Columns columns = folder.job().columns();
    ResultWriter json = new ResultWriter(columns);
    Layout brief =
        Layout.briefResults(folder.job(), columns).under("previous", Layout.valueNames(columns));
    try (Printer printer = printer(brief, Layout.fullResults(folder.job(), columns))) {
      Visitor<ResultRow> print =
          row -> {
            printer.print(json.printed(row, OptionalLong.empty()));
            lineage.noteRestated(row);
          };
      Reconciler reconciler =
          new Reconciler(runner, RunnerOptions.properties(settings, runner), this::say);
      if (!dryRun && request.isWhole()) {
        CarriedResolutions.applyStanding(folder.root(), reconciler, print);
      }
      report = reconciler.run(folder.root(), request, dryRun, retain, print);
    }
    describe(report);
    if (folder.job().hasLookups() && !folder.isFinished()) {
      say(
          "Note: the lookup tables were taken as the job last read them. It reads them when it"
              + " runs.");
    }
    if (lineage.isOn()) {
      lineage.note(Verifier.verify(JobFolder.open(folder.root())));
    }

    if (report.resolved().containsKey(Resolution.Outcome.CONFLICT)) {
      warn(
          "a retry that conflicts with the counted record stays pending. See latecomer audit"
              + " --pending, and --accept and --dismiss");
    }
    report.warnings().forEach(this::warn);
    report.gaps().forEach(this::sayGap);
    if (!report.gaps().isEmpty()) {
      say(
          "latecomer: records are missing from the audit, so the results are not whole; restore it"
              + " from a copy, or run the job again");
      return withRefusals(Main.UNBALANCED, folder);
    }
    return dryRun ? 0 : withRefusals(0, folder);
  }

  private void checkRunner(Settings settings, PipelineOptions runner, JobFolder folder) {
    Problems problems = new Problems();
    WorkerPaths paths = new WorkerPaths(runner, problems);
    paths.checkPath("the folder ", folder.root());
    paths.checkSinks(folder.job());
    if (strategy != Request.Strategy.FOLD || reread != null) {
      paths.checkInputs(folder.job());
    }
    problems.throwIfAny();
    UnusedRunnerOptions.ofReconcile(settings, runner, folder).forEach(this::say);
  }

  private void describe(Reconciler.Report report) {
    String resolved =
        report.resolved().entrySet().stream()
            .map(outcome -> Words.number(outcome.getValue()) + " " + outcome.getKey())
            .collect(Collectors.joining(", "));
    say(
        (dryRun ? "Dry run, so nothing was changed. It would restate " : "Restated ")
            + Words.count(report.rows(), "row")
            + (resolved.isEmpty() ? "." : "; audit records: " + resolved + "."));
    sayIfAny(report.addedFiles(), "New input files read: ", ".");
    report.left().forEach((cause, records) -> sayIfAny(records, cause.words, "." + cause.advice));
    sayIfAny(
        report.removed(),
        dryRun ? "Resolved and late records to remove: " : "Resolved and late records removed: ",
        ".");
  }

  private void sayIfAny(long count, String before, String after) {
    if (count > 0) {
      say(before + Words.number(count) + after);
    }
  }

  private static Map<String, String> readRepairs(Path file) {
    Map<String, String> records = new HashMap<>();
    try (MappingIterator<JsonNode> lines =
        Json.MAPPER.readerFor(JsonNode.class).readValues(Files.readAllBytes(file))) {
      while (lines.hasNextValue()) {
        JsonNode line = lines.nextValue();
        JsonNode record = line.path("record");
        if (!line.path("id").isTextual() || !line.hasNonNull("record")) {
          int number = lines.getCurrentLocation().getLineNr();
          throw new UserError(file + ":" + number + ": each line needs an id and a record");
        }
        records.put(
            line.get("id").asText(), record.isTextual() ? record.asText() : record.toString());
      }
    } catch (IOException e) {
      throw new UserError(
          "--repair=" + file + " cannot be read: " + Words.firstLine(Words.cause(e)), e);
    }
    if (records.isEmpty()) {
      throw new UserError("--repair=" + file + " is empty");
    }
    return records;
  }
}
