package dev.latecomer.format;

import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.latecomer.problem.UserError;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.io.TempDir;

/** A scratch file, and shorthand for reading it as a job would. */
abstract class InputTest {
  /** As JSON: 10:00 on 31 January 2024. */
  static final String TIME = "'time':1706695200";

  @TempDir Path dir;

  /** JSON is written with single quotes here, to spare the backslashes. */
  static String json(String text) {
    return text.replace('\'', '"');
  }

  Path file(String text) throws IOException {
    return Files.writeString(dir.resolve("in"), text);
  }

  List<String> read(String text, String... options) throws IOException {
    return Samples.read(file(text), options);
  }

  /** Each event as "key amount", and each other record as "!line cause". */
  List<String> values(String text, String... options) throws IOException {
    return read(text, options).stream().map(row -> row.replaceFirst("^\\d\\S+ ", "")).toList();
  }

  String refusal(String text, String... options) {
    return assertThrows(UserError.class, () -> read(text, options)).getMessage();
  }
}
