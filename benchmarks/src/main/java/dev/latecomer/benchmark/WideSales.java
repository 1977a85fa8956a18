package dev.latecomer.benchmark;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;

/**
 * Sales as an export has them: 20 columns, quoted cells, ISO times, and shop names of uneven
 * length.
 */
final class WideSales {
  /** The places of the time, the shop and the amount. */
  static final int TIME = 2;

  static final int SHOP = 7;
  static final int AMOUNT = 15;

  private static final int COLUMNS = 20;
  private static final List<String> NAMES =
      List.of(
          "Ry",
          "Oslo",
          "Lima, Centro",
          "Troms\u00f8 Storgata",
          "San Juan de los Lagos, Plaza Mayor");
  private static final List<String> FILLERS =
      List.of("", "web", "\"gift, wrapped\"", "42", "\"card\"", "0.25");

  private WideSales() {}

  /** The same sales as a file of the plain generator's, so the same events are late. */
  static Path of(Path plain) throws IOException {
    Path wide = plain.resolveSibling("wide-" + plain.getFileName());
    if (Files.exists(wide)) {
      return wide;
    }
    Path partial = plain.resolveSibling("partial-wide.csv");
    Random random = new Random(1);
    try (BufferedReader in = Files.newBufferedReader(plain);
        Writer out = Files.newBufferedWriter(partial)) {
      in.readLine();
      String[] cells =
          IntStream.range(0, COLUMNS)
              .mapToObj(
                  i ->
                      i == TIME
                          ? "time"
                          : i == SHOP ? "shop" : i == AMOUNT ? "amount" : "other" + i)
              .toArray(String[]::new);
      out.write(String.join(",", cells) + "\n");
      for (String line = in.readLine(); line != null; line = in.readLine()) {
        String[] sale = line.split(",", -1);
        // One row in a hundred has a quote inside a cell.
        Arrays.setAll(
            cells,
            i ->
                random.nextInt(100 * COLUMNS) == 0
                    ? "\"12\"\" pan\""
                    : FILLERS.get(random.nextInt(FILLERS.size())));
        cells[TIME] = Instant.ofEpochMilli(Long.parseLong(sale[0])).toString();
        cells[SHOP] =
            '"' + NAMES.get(Math.floorMod(sale[1].hashCode(), NAMES.size())) + " " + sale[1] + '"';
        cells[AMOUNT] = sale[2];
        out.write(String.join(",", cells) + "\n");
      }
    }
    return Files.move(partial, wide);
  }
}
