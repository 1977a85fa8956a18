package dev.latecomer.cli;

import dev.latecomer.problem.Words;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The entry point of a Dataflow Flex Template, whose launcher passes options and no command. */
public final class TemplateMain {

  /**
   * A template's parameter cannot have a dot in its name or a list as its value, so these hold
   * YAML.
   */
  private static final Pattern NESTED =
      Pattern.compile("--(sources|fields|lookups|rollUps|kafka|iceberg|aws)=(.*)", Pattern.DOTALL);

  private TemplateMain() {}

  public static void main(String[] args) {
    try {
      Main.main(commandOf(args));
    } catch (IOException e) {
      System.err.println(
          "latecomer: the template's parameters cannot be written to a file: " + Words.cause(e));
      System.exit(Main.FAILED);
    }
  }

  /** The arguments of {@code latecomer} that do the same. */
  static String[] commandOf(String... args) throws IOException {
    List<String> command = new ArrayList<>(List.of("run", "--blockOnRun=false"));
    StringBuilder yaml = new StringBuilder();
    for (String argument : args) {
      Matcher nested = NESTED.matcher(argument);
      if (!nested.matches()) {
        command.add(argument);
      } else if (!nested.group(2).isBlank()) {
        yaml.append(nested.group(1)).append(":\n").append(nested.group(2).indent(2));
      }
    }
    if (!yaml.isEmpty()) {
      Path file = Files.createTempFile("template-parameters", ".yaml");
      file.toFile().deleteOnExit();
      command.add("--config=" + Files.writeString(file, yaml));
    }
    return command.toArray(String[]::new);
  }
}
