package dev.latecomer.harness;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.Assumptions;

/** Programs that some tests need. */
public final class Tools {
  private Tools() {}

  /** Skips the test, and says so, if the program is missing. In CI the test fails instead. */
  public static void require(String program, String whatIsSkipped) {
    boolean isInstalled =
        Stream.of(System.getenv("PATH").split(File.pathSeparator))
            .anyMatch(folder -> Files.isExecutable(Path.of(folder, program)));
    if (!isInstalled && System.getenv("CI") == null) {
      System.err.println(
          "SKIPPED: "
              + whatIsSkipped
              + " were not tested, because "
              + program
              + " is not installed.");
      Assumptions.abort();
    }
  }
}
