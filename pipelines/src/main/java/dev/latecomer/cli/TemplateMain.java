package dev.latecomer.cli;

import java.util.stream.Stream;

/** The entry point of a Dataflow Flex Template, whose launcher passes options and no command. */
public final class TemplateMain {
  private TemplateMain() {}

  public static void main(String[] args) {
    Main.main(
        Stream.concat(Stream.of("run", "--blockOnRun=false"), Stream.of(args))
            .toArray(String[]::new));
  }
}
