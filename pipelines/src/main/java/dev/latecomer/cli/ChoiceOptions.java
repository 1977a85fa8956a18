package dev.latecomer.cli;

import dev.latecomer.format.value.BadValue;
import dev.latecomer.format.value.TimeFormat;
import dev.latecomer.problem.UserError;
import dev.latecomer.problem.Words;
import dev.latecomer.store.JobFolder;
import dev.latecomer.store.result.RowChoice;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The options that choose rows or audit records by time and by key. */
final class ChoiceOptions {
  /** Those that choose by time. */
  static final class Range {
    @Option(
        names = "--from",
        paramLabel = "TIME",
        description = "Only windows that start at or after this time or local date.")
    private @Nullable String from;

    @Option(names = "--to", paramLabel = "TIME", description = "Only windows that start before it.")
    private @Nullable String to;

    Optional<Instant> from(JobFolder folder) {
      return Optional.ofNullable(from).map(text -> time("--from", text, folder));
    }

    Optional<Instant> to(JobFolder folder) {
      return Optional.ofNullable(to).map(text -> time("--to", text, folder));
    }
  }

  /** Those that choose by key. */
  static final class Key {
    @Option(
        names = "--key",
        paramLabel = "NAME=VALUE",
        description =
            "Only this value of a key field; also written --key.NAME=VALUE. Repeat it for more"
                + " values or fields.")
    private List<String> keys = new ArrayList<>();

    RowChoice choice(JobFolder folder) {
      List<String> fields = folder.job().columns().keyFields();
      Map<Integer, Set<String>> wanted = new HashMap<>();
      for (String key : keys) {
        String[] parts = key.split("=", 2);
        if (parts.length < 2) {
          throw new UserError(
              "--key." + Words.harmless(key) + " has no value; write --key.NAME=VALUE");
        }
        int index = folder.job().columns().indexOfKey("--key", parts[0]);
        wanted.computeIfAbsent(index, first -> new HashSet<>()).add(parts[1]);
      }
      return new RowChoice(RowChoice.ALL.from(), RowChoice.ALL.to(), wanted, fields.size());
    }
  }

  @Mixin private Range range;
  @Mixin private Key key;

  /** Picocli knows no option by a prefix, and would take the folder for the value of a bare one. */
  static String[] respelled(String[] args) {
    return Stream.of(args)
        .map(arg -> arg.replaceFirst("^--key\\.", "--key="))
        .map(arg -> arg.equals("--expected") ? arg + "=" + ExpectedJson.USUAL : arg)
        .toArray(String[]::new);
  }

  RowChoice choice(JobFolder folder) {
    long start = range.from(folder).map(Instant::toEpochMilli).orElse(RowChoice.ALL.from());
    long end = range.to(folder).map(Instant::toEpochMilli).orElse(RowChoice.ALL.to());
    if (start >= end) {
      throw new UserError("--from must be before --to");
    }
    return key.choice(folder).between(start, end);
  }

  /** A time with no offset is in the job's zone. */
  static Instant time(String flag, String text, JobFolder folder) {
    try {
      return Instant.ofEpochMilli(
          new TimeFormat("iso", false, false).parser(folder.zone()).parse(text));
    } catch (BadValue e) {
      throw new UserError(
          flag + "=" + text + " " + e.reason() + "; write 2024-01-31 or 2024-01-31T12:00:00Z", e);
    }
  }
}
