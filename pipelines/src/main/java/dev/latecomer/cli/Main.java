package dev.latecomer.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.latecomer.config.Durations;
import dev.latecomer.job.UnbalancedStop;
import dev.latecomer.problem.UserError;
import dev.latecomer.problem.Words;
import dev.latecomer.runner.Advice;
import dev.latecomer.store.Manifest;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.io.PrintWriter;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.slf4j.LoggerFactory;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** The {@code latecomer} command. */
@Command(
    name = "latecomer",
    description = "Event-time aggregation that never loses a late event.",
    scope = CommandLine.ScopeType.INHERIT,
    versionProvider = Main.Version.class,
    usageHelpWidth = 100,
    sortOptions = false,
    exitCodeListHeading = "%nExit codes:%n",
    exitCodeList = {
      "0:done",
      "1:failed",
      "2:bad options, or an input that cannot be used",
      "3:the ledger does not balance",
      "4:more was audited than failIfAuditedOver allows"
    })
public final class Main {
  static final int FAILED = 1;
  static final int BAD_USE = 2;
  static final int UNBALANCED = 3;
  static final int CANARY = 4;

  private static final List<Class<?>> COMMANDS =
      List.of(
          RunCommand.class,
          StopCommand.class,
          StatusCommand.class,
          ResultsCommand.class,
          AuditCommand.class,
          LateCommand.class,
          ChangesCommand.class,
          ExplainCommand.class,
          BacktestCommand.class,
          LogCommand.class,
          ExportCommand.class,
          VerifyCommand.class,
          ReconcileCommand.class,
          CloseCommand.class,
          AdjustmentsCommand.class,
          MigrateCommand.class,
          ProfileCommand.class,
          ReportCommand.class,
          MonitorCommand.class,
          ValidateCommand.class,
          JarCommand.class,
          GenerateCommand.class,
          CompletionCommand.class,
          HelpCommand.class);

  // Picocli's standard ones have variables in their names, and those are switched off below.
  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      scope = CommandLine.ScopeType.INHERIT,
      description = "Show this help.")
  boolean wantsHelp;

  @Option(
      names = {"-V", "--version"},
      versionHelp = true,
      description = "Print the version.")
  boolean wantsVersion;

  final PrintStream out;
  final PrintStream err;

  private Main(PrintStream out, PrintStream err) {
    this.out = out;
    this.err = err;
  }

  public static void main(String[] args) {
    PrintStream err = new PrintStream(new FileOutputStream(FileDescriptor.err), true, UTF_8);
    System.exit(new Output(new FileOutputStream(FileDescriptor.out), err).execute(args));
  }

  /** Runs a command, and returns its exit code. */
  public static int execute(PrintStream out, PrintStream err, String... args) {
    try {
      return parseAndRun(out, err, args);
    } catch (OutOfMemoryError e) {
      err.println("latecomer: out of memory (" + e.getMessage() + "); " + Advice.forHeap());
      return FAILED;
    }
  }

  private static int parseAndRun(PrintStream out, PrintStream err, String... args) {
    Main main = new Main(out, err);
    CommandLine line = new CommandLine(main);
    commandsFor(args).forEach(command -> line.addSubcommand(new CommandLine(command)));
    return line.setOut(new PrintWriter(out, true, UTF_8))
        .setErr(new PrintWriter(err, true, UTF_8))
        .setCaseInsensitiveEnumValuesAllowed(true)
        .setOverwrittenOptionsAllowed(true)
        .setExpandAtFiles(false)
        .setInterpolateVariables(false)
        .registerConverter(Duration.class, Main::duration)
        .setParameterExceptionHandler((problem, given) -> main.explainUsage(problem))
        .setExecutionExceptionHandler((failure, command, parsed) -> main.explain(failure))
        .execute(ChoiceOptions.respelled(args));
  }

  /** Reading every command's options takes longer than most commands do, so only help gets all. */
  private static List<Class<?>> commandsFor(String... args) {
    List<Class<?>> named =
        COMMANDS.stream()
            .filter(command -> command != HelpCommand.class && command != CompletionCommand.class)
            .filter(
                command ->
                    args.length > 0 && command.getAnnotation(Command.class).name().equals(args[0]))
            .toList();
    return named.isEmpty() ? COMMANDS : named;
  }

  private static Duration duration(String text) {
    try {
      return Durations.parse(text);
    } catch (IllegalArgumentException e) {
      throw new CommandLine.TypeConversionException(Words.quote(text) + ": " + e.getMessage());
    }
  }

  private int explainUsage(CommandLine.ParameterException problem) {
    CommandLine command = problem.getCommandLine();
    if (command.getParent() == null
        && String.valueOf(problem.getMessage()).startsWith("Missing required subcommand")) {
      command.usage(err);
      return BAD_USE;
    }
    String suggestion = "";
    if (problem instanceof CommandLine.UnmatchedArgumentException unmatched
        && !unmatched.getUnmatched().isEmpty()) {
      List<String> known = new ArrayList<>(command.getSubcommands().keySet());
      known.addAll(command.getCommandSpec().optionsMap().keySet());
      suggestion =
          Words.nearest(unmatched.getUnmatched().get(0).replaceFirst("=.*", ""), known)
              .map(near -> " Did you mean " + near + "?")
              .orElse("");
    }
    String name = command.getCommandSpec().qualifiedName();
    err.println(
        "latecomer: " + problem.getMessage() + "." + suggestion + " See " + name + " --help.");
    return BAD_USE;
  }

  int explain(Exception failure) {
    if (failure instanceof UnbalancedStop stop) {
      out.println(stop.getMessage());
      stop.gaps().forEach(gap -> err.println("Gap: " + gap));
      return UNBALANCED;
    }
    if (failure instanceof UserError) {
      err.println("latecomer: " + failure.getMessage());
      return BAD_USE;
    }
    Throwable cause =
        failure instanceof UncheckedIOException unchecked ? unchecked.getCause() : failure;
    if (!(cause instanceof Printer.OutputClosed)) {
      String unexpected = "unexpected failure: " + cause + "; set LATECOMER_LOG=info for more";
      err.println("latecomer: " + (cause instanceof IOException io ? Words.cause(io) : unexpected));
      LoggerFactory.getLogger("latecomer").info("The failure in full", failure);
    }
    return FAILED;
  }

  static final class Version implements CommandLine.IVersionProvider {
    @Override
    public String[] getVersion() {
      String version =
          Objects.toString(Main.class.getPackage().getImplementationVersion(), "(unpackaged)");
      return new String[] {"latecomer " + version + ", folder format " + Manifest.FORMAT_VERSION};
    }
  }
}
