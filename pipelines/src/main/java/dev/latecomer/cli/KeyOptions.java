package dev.latecomer.cli;

import dev.latecomer.problem.UserError;
import dev.latecomer.problem.Words;
import dev.latecomer.store.JobFolder;
import dev.latecomer.store.result.RowChoice;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import picocli.CommandLine.Option;

/** The options that choose rows or records by key. */
final class KeyOptions {
  @Option(
      names = "--key",
      paramLabel = "NAME=VALUE",
      description =
          "Only this value of a key field; also written --key.NAME=VALUE. Repeat it for more values"
              + " or fields.")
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
      wanted
          .computeIfAbsent(
              ChoiceOptions.indexOf("--key", parts[0], fields), first -> new HashSet<>())
          .add(parts[1]);
    }
    return new RowChoice(RowChoice.ALL.from(), RowChoice.ALL.to(), wanted, fields.size());
  }
}
