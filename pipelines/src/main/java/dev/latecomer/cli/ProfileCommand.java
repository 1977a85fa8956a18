package dev.latecomer.cli;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.latecomer.config.AwsAddress;
import dev.latecomer.config.InputScheme;
import dev.latecomer.config.JobOption;
import dev.latecomer.config.LiteralSecrets;
import dev.latecomer.config.Settings;
import dev.latecomer.config.Share;
import dev.latecomer.connector.file.TableFolders;
import dev.latecomer.html.Table;
import dev.latecomer.problem.Problems;
import dev.latecomer.problem.Words;
import dev.latecomer.profile.Profile;
import dev.latecomer.profile.Profiler;
import dev.latecomer.profile.Question;
import dev.latecomer.profile.Use;
import dev.latecomer.report.ProfileReport;
import dev.latecomer.row.Json;
import dev.latecomer.runner.RunnerOptions;
import dev.latecomer.runner.UnusedRunnerOptions;
import dev.latecomer.storage.Storage;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.beam.sdk.io.FileSystems;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "profile",
    description = "Measure lateness, and say how wrong each setting would be and for how long.",
    modelTransformer = JobOptions.Declare.class,
    abbreviateSynopsis = true,
    footer = {"", "It takes the options of run, and needs only --input and --timeField."})
final class ProfileCommand extends Subcommand {
  /** Beside those that belong to one run. */
  private static final List<JobOption> FOR_RUN_ALONE =
      List.of(
          JobOption.WATCH,
          JobOption.INCREMENTAL,
          JobOption.REPEATED_FILES,
          JobOption.CHANGED_FILES,
          JobOption.IDLE_TIMEOUT,
          JobOption.EARLY_EVERY,
          JobOption.LATE_EVERY,
          JobOption.RESULTS_TO,
          JobOption.AUDIT_TO,
          JobOption.LATE_TO,
          JobOption.ADJUSTMENTS_TO,
          JobOption.SHARDS,
          JobOption.SHARD_BY,
          JobOption.RUNNER_SLACK);

  /** They count only where a delay is a percentile, which is then tried beside the candidates. */
  private static final List<JobOption> FOR_TUNING =
      List.of(
          JobOption.WATERMARK_DELAY,
          JobOption.MIN_WATERMARK_DELAY,
          JobOption.MAX_WATERMARK_DELAY,
          JobOption.ALLOWED_LATENESS);

  @Mixin private JobOptions options;
  @Mixin private FormatOption format;

  @Option(
      names = "--tryDelays",
      split = ",",
      paramLabel = "DURATION",
      description = "Watermark delays to try. Default: 24 steps from 0 to 90d.")
  private List<Duration> delays = new ArrayList<>();

  @Option(
      names = "--tryLateness",
      split = ",",
      paramLabel = "DURATION",
      description = "Allowed latenesses to try. Default: the same steps.")
  private List<Duration> latenesses = new ArrayList<>();

  @Option(
      names = "--target",
      paramLabel = "SHARE",
      converter = Share.class,
      description = "The share of events that final results must count. Default: 99.9%.")
  private double target = 0.999;

  @Option(
      names = "--use",
      paramLabel = "USE",
      description = "dashboard, finance or features: fits the advice and the emit mode.")
  private Use use = Use.GENERAL;

  @Option(
      names = "--by",
      paramLabel = "FIELD",
      description = "Break the figures down by this field.")
  private @Nullable String by;

  @Option(names = "--report", paramLabel = "F.html", description = "Also write a page with charts.")
  private @Nullable Path page;

  @Override
  public Integer call() throws IOException {
    Optional.ofNullable(page).ifPresent(ReportCommand::check);
    Settings settings = options.settings();
    Problems problems = new Problems();
    // The advice is a command with these options in it.
    LiteralSecrets.refuse(settings, problems);
    problems.throwIfAny();
    AwsAddress.in(settings).use();
    boolean readsAStore =
        settings.bySource().values().stream()
            .flatMap(source -> source.get(JobOption.INPUT).stream())
            .anyMatch(
                input ->
                    Storage.isRemote(InputScheme.folderOfTable(input).orElse(input))
                        && !InputScheme.isLog(input));
    if (readsAStore || !settings.forRunner().isEmpty()) {
      FileSystems.setDefaultPipelineOptions(RunnerOptions.read(settings, problems));
      problems.throwIfAny();
    }
    List<String> unused =
        Stream.of(JobOption.values())
            .filter(option -> options.isTyped(option) && hasNoEffect(option, settings))
            .map(JobOption::flag)
            .toList();
    if (!unused.isEmpty()) {
      warn("these have no effect on profile: " + String.join(", ", unused));
    }
    UnusedRunnerOptions.ofProfile(settings).forEach(this::say);
    Profile profile =
        Profiler.profile(
            Question.of(
                TableFolders.withTables(settings).forStorage(),
                delays,
                latenesses,
                by,
                use,
                target),
            this::say);
    Optional<String> command =
        Optional.ofNullable(profile.command())
            .map(flags -> "latecomer run " + options.configFlags() + flags);
    if (format.isTable()) {
      print(profile, command);
    } else {
      Layout layout =
          Layout.of("watermarkDelayMs", "allowedLatenessMs", "late", "tooLate", "lateShare")
              .with("tooLateShare", "worstWindowError", "firstAnswerMs", "finalAnswerMs")
              .with("windowsHeld");
      ObjectNode whole = Json.MAPPER.valueToTree(profile);
      format.print(
          whole.put("command", command.orElse(null)), profile.candidates(), layout, main.out);
    }
    if (page != null) {
      ReportCommand.write(page, ProfileReport.html(profile, command), main.err);
    }
    return 0;
  }

  private static boolean hasNoEffect(JobOption option, Settings settings) {
    return (option.scope() == JobOption.Scope.RUN && !option.key().startsWith("aws."))
        || FOR_RUN_ALONE.contains(option)
        || (FOR_TUNING.contains(option) && !Question.isTuned(settings));
  }

  private void print(Profile profile, Optional<String> command) throws IOException {
    String events = Words.count(profile.events(), "event");
    print(Words.number(profile.outOfOrder()) + " of " + events + " came out of order.");
    for (Table table : ProfileReport.tables(profile)) {
      Printer.print(table, main.out);
    }
    print("");
    Stream.concat(profile.findings().stream(), profile.advice().stream())
        .map(Words::harmless)
        .forEach(this::print);
    command.ifPresent(text -> print("\n  " + Words.harmless(text)));
  }
}
