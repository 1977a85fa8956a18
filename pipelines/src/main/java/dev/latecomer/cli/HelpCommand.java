package dev.latecomer.cli;

import dev.latecomer.problem.UserError;
import dev.latecomer.problem.Words;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(name = "help", description = "Show a command's help.")
final class HelpCommand implements Runnable {
  @Spec private CommandLine.Model.CommandSpec command;

  @Parameters(arity = "0..1", paramLabel = "COMMAND", description = "Default: latecomer itself.")
  private String name = "";

  @Override
  public void run() {
    CommandLine root = command.root().commandLine();
    CommandLine wanted = name.isEmpty() ? root : root.getSubcommands().get(name);
    if (wanted == null) {
      throw new UserError(Words.quote(name) + " is not a command; see latecomer --help");
    }
    wanted.usage(root.getOut());
  }
}
