package dev.latecomer.harness;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Assumptions;

/** Programs that some tests need. */
public final class Tools {
  private Tools() {}

  /** Skips the test, and says so, if the program is missing. In CI the test fails instead. */
  public static Path require(String program, String whatIsSkipped) {
    // Debian keeps PostgreSQL's programs off the path.
    Stream<String> debian =
        Stream.ofNullable(new File("/usr/lib/postgresql").listFiles())
            .flatMap(Stream::of)
            .map(version -> version + "/bin");
    Optional<Path> found =
        Stream.concat(Stream.of(System.getenv("PATH").split(File.pathSeparator)), debian)
            .map(folder -> Path.of(folder, program))
            .filter(Files::isExecutable)
            .findFirst();
    if (found.isEmpty() && System.getenv("CI") == null) {
      System.err.println(
          "SKIPPED: " + whatIsSkipped + ", because " + program + " is not installed.");
      Assumptions.abort();
    }
    return found.orElseThrow();
  }
}
