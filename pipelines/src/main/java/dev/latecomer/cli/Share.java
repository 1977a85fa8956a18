package dev.latecomer.cli;

import dev.latecomer.config.OptionReader;
import picocli.CommandLine;

/** Reads an option such as 1% or 0.01. */
final class Share implements CommandLine.ITypeConverter<Double> {
  @Override
  public Double convert(String text) throws Exception {
    return Main.converter(OptionReader::share).convert(text);
  }
}
