package dev.latecomer.cli;

import dev.latecomer.format.value.BadValue;
import dev.latecomer.format.value.TimeFormat;
import dev.latecomer.problem.UserError;
import dev.latecomer.problem.Words;
import dev.latecomer.store.JobFolder;
import dev.latecomer.store.result.RowChoice;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The options that choose rows or audit records by time and by key. */
final class ChoiceOptions {
  @Option(
      names = "--from",
      paramLabel = "TIME",
      description = "Only windows that start at or after this time or local date.")
  private @Nullable String from;

  @Option(names = "--to", paramLabel = "TIME", description = "Only windows that start before it.")
  private @Nullable String to;

  @Mixin private KeyOptions keyOptions;

  /** Picocli knows no option by a prefix. */
  static String[] respelled(String[] args) {
    return Stream.of(args)
        .map(arg -> arg.replaceFirst("^--key\\.", "--key="))
        .toArray(String[]::new);
  }

  RowChoice choice(JobFolder folder) {
    long start = from == null ? RowChoice.ALL.from() : time("--from", from, folder).toEpochMilli();
    long end = to == null ? RowChoice.ALL.to() : time("--to", to, folder).toEpochMilli();
    if (start >= end) {
      throw new UserError("--from must be before --to");
    }
    return keyOptions.choice(folder).between(start, end);
  }

  static int indexOf(String flag, String name, List<String> keyFields) {
    if (!keyFields.contains(name)) {
      throw new UserError(
          flag
              + ": "
              + Words.quote(name)
              + " is not a key field of this job"
              + Words.nearest(name, keyFields)
                  .map(near -> "; did you mean " + near + "?")
                  .orElse(
                      keyFields.isEmpty()
                          ? ", which has none"
                          : "; use " + Words.alternatives(keyFields)));
    }
    return keyFields.indexOf(name);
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
