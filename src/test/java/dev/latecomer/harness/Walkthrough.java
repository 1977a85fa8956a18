package dev.latecomer.harness;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.is;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Runs the commands that a page of the manual shows, with work/ in a scratch folder. */
public final class Walkthrough {
  private static final Pattern STEP = Pattern.compile("(?m)^\\$ (.*)\n((?:(?!\\$ |```).*\n)*)");
  private static final String LAUNCHER = "./latecomer ";
  private static final String SILENCED = " >/dev/null";

  private Walkthrough() {}

  /** Each command must succeed and print what follows it on the page. Returns how many ran. */
  public static int follow(String page, Path dir) throws IOException, InterruptedException {
    Files.createSymbolicLink(dir.resolve("examples"), Cli.ROOT.resolve("examples"));
    Matcher step = STEP.matcher(Files.readString(Cli.ROOT.resolve(page)));
    int steps = 0;
    for (; step.find(); steps++) {
      String command = step.group(1);
      if (command.startsWith(LAUNCHER)) {
        List<String> words =
            Cli.words(command.substring(LAUNCHER.length()).replace(SILENCED, "")).stream()
                .map(word -> word.replaceFirst("(?<=^|=)(?=work/|examples/)", dir + "/"))
                .toList();
        String printed = Cli.ok(words).out().replace(dir + "/", "");
        assertThat(command, command.endsWith(SILENCED) ? "" : printed, is(step.group(2)));
      } else {
        assertThat(
            command,
            new ProcessBuilder("sh", "-c", command).directory(dir.toFile()).start().waitFor(),
            is(0));
      }
    }
    return steps;
  }
}
