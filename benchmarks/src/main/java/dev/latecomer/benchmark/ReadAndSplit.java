package dev.latecomer.benchmark;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;

/** The limit: one thread that only reads a CSV file and finds its lines and commas. */
public final class ReadAndSplit {
  private ReadAndSplit() {}

  /** Takes the file. */
  public static void main(String[] args) throws IOException {
    long cells = 0;
    byte[] buffer = new byte[1 << 16];
    try (InputStream in = Files.newInputStream(Path.of(args[0]))) {
      for (int count = in.read(buffer); count >= 0; count = in.read(buffer)) {
        for (int at = 0; at < count; at++) {
          cells += buffer[at] == ',' || buffer[at] == '\n' ? 1 : 0;
        }
      }
    }
    System.out.println(cells + " cells");
  }
}
