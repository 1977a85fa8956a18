package dev.latecomer.table;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.allOf;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.greaterThan;
import static org.hamcrest.Matchers.is;
import static org.hamcrest.Matchers.startsWith;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.latecomer.storage.Storage;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.lang.reflect.Proxy;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TableTest {
  private record Sample(Long whole, String text, Object value, boolean flag) {}

  private static final Schema SCHEMA = new Schema();
  private static final Column WHOLE = SCHEMA.add(Column.Type.WHOLE, List.of("group"), "whole");
  private static final Column TEXT = SCHEMA.add(Column.Type.TEXT, "words");
  private static final Column VALUE = SCHEMA.add(Column.Type.DECIMAL, List.of("group"), "value");
  private static final Column FLAG = SCHEMA.add(Column.Type.FLAG, "flag");

  private static final Mapping<Sample> SAMPLES =
      new Mapping<>() {
        @Override
        public Schema schema() {
          return SCHEMA;
        }

        @Override
        public void write(Sample sample, RowOut out) {
          if (sample.whole != null) {
            out.whole(WHOLE, sample.whole);
          }
          out.text(TEXT, sample.text);
          out.value(VALUE, sample.value);
          out.flag(FLAG, sample.flag);
        }

        @Override
        public Sample read(Row row) throws IOException {
          return new Sample(
              row.has(WHOLE) ? row.whole(WHOLE) : null,
              row.textOrNull(TEXT),
              row.value(VALUE),
              row.flag(FLAG));
        }
      };

  @TempDir Path dir;

  @Test
  void anyRowsComeBackAcrossRowGroups() throws IOException {
    Random random = new Random(1);
    List<Sample> samples = new ArrayList<>();
    for (int i = 0; i < 40_000; i++) {
      samples.add(
          new Sample(
              random.nextInt(9) == 0 ? null : random.nextLong() >> random.nextInt(64),
              i > 16_000 && i < 33_000 ? null : List.of("", "a", "\u00e5\0\uD83D\uDE00").get(i % 3),
              random.nextInt(9) == 0
                  ? null
                  : new BigDecimal(new BigInteger(random.nextInt(150), random), random.nextInt(24))
                      .multiply(BigDecimal.valueOf(random.nextBoolean() ? 1 : -1)),
              random.nextBoolean()));
    }
    write(samples);
    assertThat(read(storage()), is(samples));
    for (Sample sample : samples.subList(0, 1000)) {
      assertThat(SAMPLES.unpack(SAMPLES.pack(sample)), is(sample));
    }
  }

  @Test
  void textsThatSeldomChangeComeBackFromADictionary() throws IOException {
    List<Sample> samples =
        LongStream.range(0, 50_000)
            .mapToObj(
                i ->
                    new Sample(
                        i, i % 997 == 0 ? null : "lane" + i / (i < 30_000 ? 700 : 90), null, false))
            .toList();
    write(samples);
    assertThat(read(storage()), is(samples));
  }

  @Test
  void numbersKeepTheirScaleAndLengthAndTextsStayTexts() throws IOException {
    List<Sample> samples = new ArrayList<>(List.of(new Sample(Long.MIN_VALUE, null, "12", false)));
    for (String number :
        List.of(
            "0",
            "0.00",
            "1.50",
            "-0.000000000000000001",
            "0.0000000000000000001",
            "999999999999999999",
            "-9223372036854775808",
            "99999999999999999999.999999999999999999",
            "99999999999999999999.9999999999999999999",
            "1" + "0".repeat(400) + ".5")) {
      samples.add(new Sample(Long.MAX_VALUE, null, new BigDecimal(number), false));
    }
    write(samples);
    assertThat(read(storage()), is(samples));
  }

  @Test
  void mergedFileHasTheRowsOfItsSmallAndLargePartsInOrder() throws IOException {
    List<Sample> all = new ArrayList<>();
    ByteArrayOutputStream merged = new ByteArrayOutputStream();
    TableWriter writer = null;
    for (int size : new int[] {2, 20_000, 0, 3, 5000, 4, 1}) {
      // A few rows can be a large part too.
      String text = "a".repeat(size == 4 ? 100_000 : 1);
      List<Sample> part =
          LongStream.range(0, size)
              .mapToObj(i -> new Sample(i + all.size(), text, BigDecimal.valueOf(i, 2), i % 2 == 0))
              .toList();
      write(part);
      all.addAll(part);
      try (TableReader rows = TableReader.open(storage(), "t.parquet", null)) {
        writer = writer == null ? new TableWriter(rows.schema(), merged) : writer;
        writer.addAll(rows, OptionalInt.empty());
      }
    }
    writer.finish();
    Files.write(dir.resolve("t.parquet"), merged.toByteArray());
    assertThat(read(storage()), is(all));
  }

  @Test
  void fileMayHaveNoRows() throws IOException {
    write(List.of());
    assertThat(read(storage()), is(List.of()));
  }

  @Test
  void smallAndLargeFilesAreReadFromAStorageThatCannotSeek() throws IOException {
    Storage remote =
        (Storage)
            Proxy.newProxyInstance(
                getClass().getClassLoader(),
                new Class<?>[] {Storage.class},
                (proxy, method, arguments) ->
                    method.getName().equals("localPath")
                        ? Optional.empty()
                        : method.invoke(storage(), arguments));
    Random random = new Random(2);
    for (int rows : new int[] {1, 6}) {
      List<Sample> samples = new ArrayList<>();
      for (int i = 0; i < rows; i++) {
        byte[] noise = new byte[1 << 20];
        random.nextBytes(noise);
        samples.add(new Sample(null, Base64.getEncoder().encodeToString(noise), null, true));
      }
      write(samples);
      assertThat(read(remote).equals(samples), is(true));
    }
    assertThat(Files.size(dir.resolve("t.parquet")), greaterThan(4L << 20));
  }

  @Test
  void columnThatIsNotAskedForIsNotRead() throws IOException {
    write(List.of(new Sample(7L, "needle", null, false)));
    Path file = dir.resolve("t.parquet");
    Files.writeString(
        file,
        Files.readString(file, StandardCharsets.ISO_8859_1).replace("needle", "noodle"),
        StandardCharsets.ISO_8859_1);
    try (TableReader rows = TableReader.open(storage(), "t.parquet", SCHEMA)) {
      rows.next();
      assertThat(rows.whole(WHOLE), is(7L));
      assertThat(
          assertThrows(DamagedTable.class, () -> rows.text(TEXT)).getMessage(),
          allOf(startsWith("t.parquet is damaged"), containsString("words")));
    }
  }

  @Test
  void fileThatIsCutAnywhereIsNamedAsDamaged() throws IOException {
    write(List.of(new Sample(1L, "a", BigDecimal.ONE, true)));
    byte[] whole = Files.readAllBytes(dir.resolve("t.parquet"));
    for (int length = 0; length < whole.length; length++) {
      Files.write(dir.resolve("t.parquet"), Arrays.copyOf(whole, length));
      assertThrows(DamagedTable.class, () -> read(storage()));
    }
  }

  @Test
  void anyChangedByteIsNamedAsDamageOrChangesNoRow() throws IOException {
    List<Sample> samples =
        IntStream.range(0, 3).mapToObj(i -> new Sample(5L, "a", BigDecimal.TEN, true)).toList();
    write(samples);
    byte[] whole = Files.readAllBytes(dir.resolve("t.parquet"));
    for (int at = 0; at < whole.length; at++) {
      byte[] changed = whole.clone();
      changed[at] ^= 0x46;
      Files.write(dir.resolve("t.parquet"), changed);
      try {
        assertThat(read(storage()), is(samples));
      } catch (DamagedTable e) {
        assertThat(e.getMessage(), startsWith("t.parquet is damaged"));
      }
    }
  }

  @Test
  void missingFileIsToldFromADamagedOne() {
    assertThrows(NoSuchFileException.class, () -> read(storage()));
  }

  @Test
  void fileWithHalfARowCannotBeFinished() throws IOException {
    TableWriter writer = new TableWriter(SCHEMA, OutputStream.nullOutputStream());
    assertThrows(
        NumberFormatException.class, () -> writer.add(SAMPLES, new Sample(1L, "a", dir, true)));
    assertThrows(IOException.class, writer::finish);
  }

  private Storage storage() {
    return Storage.at(dir.toString());
  }

  private void write(List<Sample> samples) throws IOException {
    try (OutputStream out = Files.newOutputStream(dir.resolve("t.parquet"))) {
      TableWriter writer = new TableWriter(SCHEMA, out);
      for (Sample sample : samples) {
        writer.add(SAMPLES, sample);
      }
      writer.finish();
    }
  }

  private static List<Sample> read(Storage storage) throws IOException {
    List<Sample> samples = new ArrayList<>();
    try (TableReader rows = TableReader.open(storage, "t.parquet", SCHEMA)) {
      while (rows.next()) {
        samples.add(SAMPLES.read(rows));
      }
    }
    return samples;
  }
}
