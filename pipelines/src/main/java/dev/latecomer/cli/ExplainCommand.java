package dev.latecomer.cli;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.latecomer.config.JobSpec;
import dev.latecomer.measure.Measure;
import dev.latecomer.problem.UserError;
import dev.latecomer.problem.Words;
import dev.latecomer.row.Json;
import dev.latecomer.row.Resolution;
import dev.latecomer.store.JobFolder;
import dev.latecomer.store.result.Causes;
import dev.latecomer.store.result.RowChoice;
import dev.latecomer.story.Step;
import dev.latecomer.story.Stories;
import dev.latecomer.story.Story;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "explain",
    description =
        "Tell how one row came to its value: what it was at the close, and each record that bore on"
            + " it since.")
final class ExplainCommand extends PrintingCommand {
  @Mixin private ChoiceOptions.Key keyOptions;

  @Option(
      names = "--at",
      required = true,
      paramLabel = "TIME",
      description =
          "A time or local date in the row's window. If windows overlap, each that holds it is"
              + " told.")
  private String at;

  @Option(names = "--localTime", description = LOCAL_TIME)
  private boolean localTime;

  @Override
  public Integer call() throws IOException {
    JobFolder folder = toRead(open());
    JobSpec job = folder.job();
    long time = ChoiceOptions.time("--at", at, folder).toEpochMilli();
    List<Story> stories = storiesAt(time, folder);
    StoryJson json = new StoryJson(folder, localTime);
    Layout steps =
        Layout.of()
            .withIf(job.policy().isSessions(), "windowStart", "windowEnd")
            .with("step", "at", "lane", "position")
            .withIf(job.columns().keepsIds(), "eventId")
            .inside("values", Measure.fieldsOf(job.columns().aggregates()))
            .with("outcome")
            .withIf(job.counting().amends(), "replaces")
            .withIf(job.hasLookups(), "lookup")
            .with(Layout.valueNames(job.columns()));
    Layout full = Layout.ofCell(job, job.columns()).with(steps).with("eventTime", "source");
    try (Printer printer = printer(stories.size() > 1 ? full : steps, full)) {
      for (Story story : stories) {
        for (Story.Line line : story.lines()) {
          ObjectNode row =
              json.row(story.scope(), story.key(), line.window()).put("step", line.name());
          if (line.at() != null) {
            row.put("at", json.time(line.at()));
          }
          if (line.step() != null) {
            putRecord(line.step(), job, json, row);
          }
          json.putValues(
              line.totals(), line.outcome().isEmpty() ? row : row.put("outcome", line.outcome()));
          printer.print(Json.bytes(row));
        }
      }
    }
    if (stories.stream().anyMatch(story -> !story.isWhole())) {
      warn(
          "some of the story is missing. A folder from an earlier release has no late records and"
              + " no closing times");
    }
    return 0;
  }

  private List<Story> storiesAt(long time, JobFolder folder) throws IOException {
    JobSpec job = folder.job();
    RowChoice choice = keyOptions.choice(folder);
    List<String> fields = job.columns().keyFields();
    List<String> unnamed =
        IntStream.range(0, fields.size())
            .filter(i -> choice.keys().getOrDefault(i, Set.of()).size() != 1)
            .mapToObj(i -> "--key." + fields.get(i) + "=VALUE")
            .toList();
    if (!unnamed.isEmpty()) {
      throw new UserError(
          Words.harmless(
              "explain tells of one key; give " + String.join(" and ", unnamed) + ", once"));
    }
    List<Story> stories = new ArrayList<>();
    new Stories(
            folder,
            choice.between(
                job.policy().isSessions()
                    ? time
                    : job.policy().newAssigner().windowsOf("", time).get(0).start().getMillis(),
                time + 1))
        .read(
            // Only then can a pending version take a record out of another row than its own.
            job.idReach() != null || job.hasLookups(),
            story -> story.unknownParts(Long.MIN_VALUE, false),
            story -> {
              if (story.window().start() <= time && time < story.window().end()) {
                stories.add(story);
              }
            })
        .ifPresent(this::say);
    if (stories.isEmpty()) {
      throw new UserError(
          "no row and no record has that key in a window that holds "
              + Instant.ofEpochMilli(time)
              + (folder.isFinished() ? "" : ", or that window has not closed yet")
              + "; latecomer results shows the rows that there are");
    }
    return stories;
  }

  private static void putRecord(Step step, JobSpec job, StoryJson json, ObjectNode row) {
    Resolution.Addition event = step.record().event();
    row.put("source", step.record().sourceIn(job))
        .put("lane", event.lane())
        .put("position", event.position())
        .put("eventTime", json.time(event.time()));
    if (!event.id().isEmpty()) {
      row.put("eventId", event.id());
    }
    List<String> fields = Measure.fieldsOf(job.columns().aggregates());
    ObjectNode values = row.putObject("values");
    IntStream.range(0, fields.size())
        .forEach(i -> values.putPOJO(fields.get(i), event.values().get(i)));
    StoryJson.putLookup(Causes.lookupOf(step.record()), row);
    if (!step.replaces().isEmpty()) {
      row.put(
          "replaces",
          step.replaces().stream()
              .map(old -> old.event().lane() + ":" + old.event().position())
              .collect(Collectors.joining(", ")));
    }
  }
}
